package io.flussnative.bench.report;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.List;

/** Repeated measurements of one figure. */
public final class Sample {
    @JsonProperty private final List<Double> values = new ArrayList<>();

    public void add(double value) {
        values.add(value);
    }

    @JsonProperty
    public double median() {
        return quantile(0.5);
    }

    /** Interpolates between neighbours; 0 gives the least value and 1 the greatest. */
    public double quantile(double share) {
        double[] sorted = values.stream().mapToDouble(Double::doubleValue).sorted().toArray();
        double rank = share * (sorted.length - 1);
        double below = sorted[(int) Math.floor(rank)];
        double above = sorted[(int) Math.ceil(rank)];
        return below + (above - below) * (rank - Math.floor(rank));
    }
}
