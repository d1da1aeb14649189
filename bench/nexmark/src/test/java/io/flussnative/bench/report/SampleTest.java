package io.flussnative.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class SampleTest {
    @Test
    void givesMedianAndExtremes() {
        Sample sample = new Sample();
        DoubleStream.of(9, 1, 4).forEach(sample::add);
        assertThat(sample.median()).isEqualTo(4);
        sample.add(2);
        assertThat(sample.median()).isEqualTo(3);
        assertThat(sample.quantile(0)).isEqualTo(1);
        assertThat(sample.quantile(1)).isEqualTo(9);
    }
}
