package io.github.mysqlexactlyonce.benchmark;

/** What one lap cost. A CPU time that is not known is NaN. */
final class Timing {
    final String label;
    final long rows;
    final double seconds;
    final double jvmCpuSeconds;
    final double mysqlCpuSeconds;

    /** A checksum of the table left behind, or of the rows read. */
    String outcome;

    Timing(String label, long rows, double seconds, double jvmCpuSeconds, double mysqlCpuSeconds) {
        this.label = label;
        this.rows = rows;
        this.seconds = seconds;
        this.jvmCpuSeconds = jvmCpuSeconds;
        this.mysqlCpuSeconds = mysqlCpuSeconds;
    }

    double rowsPerSecond() {
        return rows / seconds;
    }

    /** In microseconds, as JVM + MySQL. */
    String cpuPerRow() {
        return String.format("%,.1f + %,.1f", jvmCpuSeconds * 1e6 / rows, mysqlCpuSeconds * 1e6 / rows);
    }

    @Override
    public String toString() {
        return String.format(
                "%6.2f s %,10.0f rows/s   CPU a row, JVM + MySQL: %s us", seconds, rowsPerSecond(), cpuPerRow());
    }
}
