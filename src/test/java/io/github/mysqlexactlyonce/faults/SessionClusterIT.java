package io.github.mysqlexactlyonce.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.mysqlexactlyonce.sink.MySqlSink;
import io.github.mysqlexactlyonce.testing.FlinkJob;
import java.io.ObjectStreamClass;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** Jobs that each bring the bundle in a class loader of their own, as on a session cluster. */
class SessionClusterIT extends FaultCase {
    private static final int JOBS = 30;
    private static final Queue<WeakReference<ClassLoader>> loaders = new ConcurrentLinkedQueue<>();

    @Test
    void jobsLeaveNoThreadConnectionOrClassLoader() throws Exception {
        db.execute(KEYLESS, "ALTER TABLE t ADD CONSTRAINT refusal CHECK (id <> -1)");
        job.withJar(Path.of(System.getProperty("bundle"))).chained();
        job.sendNumbered(1);
        Set<Thread> ofTheTestsOwnDriver = Thread.getAllStackTraces().keySet();
        for (int round = 0; round <= JOBS; round++) {
            int id = round % 3 == 0 ? -1 - round : round;
            job.with(sink -> sink.setMapper(position -> rowNotingItsLoader(id)));
            job.start().checkpoint();
            if (id < 0) {
                assertThat(job.failure()).contains("MySQL refuses");
                // The next job finishes this one's row, so it must fit now.
                db.execute(
                        "ALTER TABLE t DROP CHECK refusal",
                        "ALTER TABLE t ADD CONSTRAINT refusal CHECK (id <> " + (id - 3) + ")");
            } else if (round % 3 == 1) {
                job.stop();
            } else {
                job.cancel();
            }
        }

        // The JVM may keep the loader of the job that first used a part of Flink, though nothing in the heap refers to
        // it.
        loaders.remove();
        assertThat(loaders).hasSize(JOBS);
        FlinkJob.await(() -> Sessions.of(db).isEmpty());
        FlinkJob.await(() -> Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !ofTheTestsOwnDriver.contains(thread))
                .noneMatch(thread -> thread.getName().matches("(?i).*(mysql-|hikari).*")));
        FlinkJob.await(() -> {
            clearSoftReferences();
            return loaders.stream().allMatch(loader -> loader.get() == null);
        });
    }

    private static Row rowNotingItsLoader(int id) {
        try {
            Class<?> sink = Thread.currentThread().getContextClassLoader().loadClass(MySqlSink.class.getName());
            assertThat(sink).isNotSameAs(MySqlSink.class);
            loaders.add(new WeakReference<>(sink.getClassLoader()));
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
        return Row.of(id, "v");
    }

    /** Java's serialization holds classes softly, and the JVM lets go of those before it runs out of memory. */
    private static void clearSoftReferences() {
        assertThatThrownBy(() -> Arrays.fill(new long[Integer.MAX_VALUE / 2], 1))
                .isInstanceOf(OutOfMemoryError.class);
        // Its caches drop cleared entries only when they are next used.
        assertThat(ObjectStreamClass.lookup(BitSet.class)).isNotNull();
    }
}
