package io.github.mysqlexactlyonce.benchmark;

/** Something that {@code -Dworkloads} can name. */
interface Measurement {
    Result measure(Bench bench) throws Exception;

    /** What it has run, once it is measured. */
    default String software(Bench bench) {
        return bench.software();
    }
}
