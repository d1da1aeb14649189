package io.flussnative.flink.stock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class DecoratorTest {
    private static class Base implements Supplier<String> {
        @Override
        public String get() {
            return "stock";
        }
    }

    private static final class Derived extends Base implements Runnable {
        @Override
        public void run() {
            throw new IllegalStateException("as it was thrown");
        }
    }

    public static final class Overrides implements Supplier<String>, LongSupplier {
        @Override
        public String get() {
            return "ours";
        }

        @Override
        public long getAsLong() {
            return 0;
        }
    }

    private final Derived stock = new Derived();
    private final Runnable decorated = Decorator.around(Runnable.class, stock, new Overrides());

    @Test
    void itHasExactlyStocksInterfacesAlsoThoseInherited() {
        assertThat(decorated).isInstanceOf(Supplier.class).isNotInstanceOf(LongSupplier.class);
    }

    @Test
    void aCallGoesToStockUnlessItIsOverridden() {
        assertThat(((Supplier<?>) decorated).get()).isEqualTo("ours");
        assertThatThrownBy(decorated::run).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void stocksObjectCanBeHadBack() {
        assertThat(Decorator.unwrap(decorated)).isSameAs(stock);
        assertThat(Decorator.unwrap(stock)).isSameAs(stock);
    }
}
