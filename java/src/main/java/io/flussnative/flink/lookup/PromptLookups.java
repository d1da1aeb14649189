package io.flussnative.flink.lookup;

import io.flussnative.flink.options.Fallback;
import io.flussnative.flink.stock.lookup.StockLookup;
import java.io.IOException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stock's look-up functions, with keys that go out as soon as the servers are idle. */
@Internal
public final class PromptLookups {
    private static final Logger LOG = LoggerFactory.getLogger(PromptLookups.class);

    private PromptLookups() {}

    /** Flink's generated code names this class, which must therefore be public. */
    public static final class Asynchronous extends AsyncLookupFunction {
        private static final long serialVersionUID = 1L;

        private final AsyncLookupFunction stock;

        public Asynchronous(AsyncLookupFunction stock) {
            this.stock = stock;
        }

        @Override
        public void open(FunctionContext context) throws Exception {
            openPrompt(stock, context);
        }

        @Override
        public CompletableFuture<Collection<RowData>> asyncLookup(RowData key) {
            return stock.asyncLookup(key);
        }

        @Override
        public void close() throws Exception {
            stock.close();
        }
    }

    /** The same for a join that waits for each answer. */
    public static final class Synchronous extends LookupFunction {
        private static final long serialVersionUID = 1L;

        private final LookupFunction stock;

        public Synchronous(LookupFunction stock) {
            this.stock = stock;
        }

        @Override
        public void open(FunctionContext context) throws Exception {
            openPrompt(stock, context);
        }

        @Override
        public Collection<RowData> lookup(RowData key) throws IOException {
            return stock.lookup(key);
        }

        @Override
        public void close() throws Exception {
            stock.close();
        }
    }

    private static void openPrompt(UserDefinedFunction stock, FunctionContext context)
            throws Exception {
        stock.open(context);
        try {
            StockLookup.replaceQueues(stock);
        } catch (Fallback fallback) {
            LOG.warn("Look-ups wait for 'client.lookup.batch-timeout': {}", fallback.reason());
        }
    }
}
