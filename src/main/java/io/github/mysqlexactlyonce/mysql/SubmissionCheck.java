package io.github.mysqlexactlyonce.mysql;

import io.github.mysqlexactlyonce.mysql.error.ErrorCode;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a check in the client as a job is submitted, so that a mistake fails the statement and not the job after it.
 * Flink has no call for that moment: EXPLAIN makes all the calls that a submission does. But only a submission
 * serializes a source or a sink, and with it this field of theirs.
 */
@Internal
public final class SubmissionCheck implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(SubmissionCheck.class);

    private static final long LONGEST_WAIT_SECONDS = 5;
    private static final long REMEMBERED_SECONDS = 30;

    /** The logins that have just got no answer, so that a job with many tables waits for each once. */
    private static final Set<Object> SILENT = ConcurrentHashMap.newKeySet();

    /** Null once it has passed, and in the copies that the cluster gets. */
    private transient @Nullable Runnable check;

    public SubmissionCheck(Runnable check) {
        this.check = check;
    }

    /** Whether a job with these settings may start from state. With high availability, Flink finds it by the job's id. */
    public static boolean mayRestore(ReadableConfig config) {
        return config.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isPresent()
                || (config.getOptional(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID)
                                .isPresent()
                        && !config.get(HighAvailabilityOptions.HA_MODE).equalsIgnoreCase("NONE"));
    }

    /**
     * Throws what {@code question} finds wrong for good. All else is left to the job: the TaskManagers may have a route,
     * a password or a grant that the client lacks.
     */
    public static void ifReachable(ConnectionOptions options, Access access, ConnectionPool.Work<?> question) {
        Object login = options.poolKey();
        if (!options.canLogInHere() || SILENT.contains(login)) {
            return;
        }
        FutureTask<Optional<String>> mistake = new FutureTask<>(() -> ask(options, access, question));
        // The URL's own time-outs may be long, and count for each host.
        new ExecutorThreadFactory("mysql-exactly-once-check").newThread(mistake).start();
        try {
            mistake.get(LONGEST_WAIT_SECONDS, TimeUnit.SECONDS).ifPresent(message -> {
                throw new ValidationException(message);
            });
        } catch (ExecutionException | TimeoutException noAnswer) {
            LOG.info(
                    "{} and other tables at {} are only checked when the job starts: {}",
                    options.table(),
                    options,
                    noAnswer.toString());
            SILENT.add(login);
            CompletableFuture.delayedExecutor(REMEMBERED_SECONDS, TimeUnit.SECONDS)
                    .execute(() -> SILENT.remove(login));
        } catch (InterruptedException cancelled) {
            Thread.currentThread().interrupt();
        }
    }

    /** Throws if the server cannot be reached. */
    private static Optional<String> ask(ConnectionOptions options, Access access, ConnectionPool.Work<?> question)
            throws IOException {
        try (ConnectionPool pool = new ConnectionPool(options, access, 1)) {
            return pool.withSession(session -> mistakeFoundBy(question, session));
        } catch (MySqlException failure) {
            if (failure.isTransient()) {
                throw failure;
            }
            // Only a server that has let the account in says that the URL's database is wrong.
            return Optional.of(failure.getMessage())
                    .filter(message -> failure.is(ErrorCode.MISSING_TABLE, ErrorCode.DENIED));
        }
    }

    private static Optional<String> mistakeFoundBy(ConnectionPool.Work<?> question, Session session) {
        try {
            question.run(session);
            return Optional.empty();
        } catch (IOException failure) {
            boolean mayPass = failure instanceof MySqlException && ((MySqlException) failure).isTransient();
            return mayPass ? Optional.empty() : Optional.ofNullable(failure.getMessage());
        }
    }

    private synchronized void writeObject(ObjectOutputStream out) throws IOException {
        if (check != null) {
            check.run();
            check = null;
        }
        out.defaultWriteObject();
    }
}
