package io.github.mysqlexactlyonce.table;

import io.github.mysqlexactlyonce.source.TableRead;
import io.github.mysqlexactlyonce.source.lookup.BlockingLookupFunction;
import io.github.mysqlexactlyonce.source.lookup.FullCacheLoader;
import io.github.mysqlexactlyonce.source.lookup.GatheringLookupFunction;
import io.github.mysqlexactlyonce.source.lookup.Lookup;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.FullCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.connector.source.lookup.PartialCachingAsyncLookupProvider;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.cache.DefaultLookupCache;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.connector.source.lookup.cache.trigger.PeriodicCacheReloadTrigger;
import org.apache.flink.table.connector.source.lookup.cache.trigger.TimedCacheReloadTrigger;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Chooses a lookup join's function and cache from the {@code lookup.*} options. */
final class LookupProviders {
    private LookupProviders() {}

    static LookupRuntimeProvider create(ReadableConfig options, TableRead read, int[][] keys) {
        if (options.get(LookupOptions.CACHE_TYPE) == LookupOptions.LookupCacheType.FULL) {
            boolean periodic =
                    options.get(LookupOptions.FULL_CACHE_RELOAD_STRATEGY) == LookupOptions.ReloadStrategy.PERIODIC;
            return FullCachingLookupProvider.of(
                    InputFormatProvider.of(new FullCacheLoader(read)),
                    periodic
                            ? PeriodicCacheReloadTrigger.fromConfig(options)
                            : TimedCacheReloadTrigger.fromConfig(options));
        }
        Lookup lookup = new Lookup(read, keys, SourceOptions.atLeast(0, options, LookupOptions.MAX_RETRIES));
        LookupCache cache = partialCache(options);
        if (options.get(SourceOptions.LOOKUP_ASYNC)) {
            return cache == null ? new EitherWay(lookup) : new CachedEitherWay(lookup, cache);
        }
        LookupFunction blocking = new BlockingLookupFunction(lookup);
        return cache == null ? LookupFunctionProvider.of(blocking) : PartialCachingLookupProvider.of(blocking, cache);
    }

    private static @Nullable LookupCache partialCache(ReadableConfig options) {
        if (options.get(LookupOptions.CACHE_TYPE) == LookupOptions.LookupCacheType.PARTIAL) {
            return DefaultLookupCache.fromConfig(options);
        }
        if (options.get(SourceOptions.LEGACY_CACHE_MAX_ROWS) <= 0
                || options.get(SourceOptions.LEGACY_CACHE_TTL).isZero()) {
            return null;
        }
        return DefaultLookupCache.newBuilder()
                .maximumSize(options.get(SourceOptions.LEGACY_CACHE_MAX_ROWS))
                .expireAfterWrite(options.get(SourceOptions.LEGACY_CACHE_TTL))
                .cacheMissingKey(options.get(SourceOptions.LEGACY_CACHE_MISSING_KEY))
                .build();
    }

    /** Offered both, the planner takes the asynchronous function unless a hint or the query rules it out. */
    private static class EitherWay implements LookupFunctionProvider, AsyncLookupFunctionProvider {
        private final Lookup lookup;

        EitherWay(Lookup lookup) {
            this.lookup = lookup;
        }

        @Override
        public LookupFunction createLookupFunction() {
            return new BlockingLookupFunction(lookup);
        }

        @Override
        public AsyncLookupFunction createAsyncLookupFunction() {
            return new GatheringLookupFunction(lookup);
        }
    }

    private static final class CachedEitherWay extends EitherWay
            implements PartialCachingLookupProvider, PartialCachingAsyncLookupProvider {
        private final LookupCache cache;

        CachedEitherWay(Lookup lookup, LookupCache cache) {
            super(lookup);
            this.cache = cache;
        }

        @Override
        public LookupCache getCache() {
            return cache;
        }
    }
}
