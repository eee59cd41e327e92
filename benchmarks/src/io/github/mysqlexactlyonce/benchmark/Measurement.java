package io.github.mysqlexactlyonce.benchmark;

/** Something that {@code -Dworkloads} can name. */
interface Measurement {
    Result measure(Bench bench) throws Exception;
}
