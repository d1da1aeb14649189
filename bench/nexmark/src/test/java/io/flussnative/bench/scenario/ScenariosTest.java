package io.flussnative.bench.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScenariosTest {
    @Test
    void runsAShortTailBeforeWhateverLengthensOrTiersIt() {
        assertThat(Scenarios.matching(List.of("paimon-lo.*", "kernel", "paimon-log", "q0-lake")))
                .containsExactly("q0-lake", "kernel", "paimon-long-tail", "paimon-log");
    }

    @Test
    void refusesAPatternThatMatchesNothing() {
        assertThatThrownBy(() -> Scenarios.matching(List.of("q0", "q6")))
                .hasMessageStartingWith("No scenario q6; the scenarios are [q0, ");
    }
}
