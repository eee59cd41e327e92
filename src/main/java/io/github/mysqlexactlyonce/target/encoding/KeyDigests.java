package io.github.mysqlexactlyonce.target.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Literal;
import io.github.mysqlexactlyonce.mysql.ConnectionPool;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.mysql.sql.ByteBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Names keys by short texts that are equal exactly if MySQL holds the keys equal. Any thread may use it. */
@Internal
public final class KeyDigests {
    private final Binding binding;
    private @Nullable SortKeyEncoder encoder;
    private @Nullable Session session;

    public KeyDigests(Binding binding) {
        this.binding = binding;
    }

    /** Equal for bindings whose digests can be compared with each other. */
    public synchronized String scheme(Session asked) throws IOException {
        List<String> types = binding.layout().key().stream()
                .map(field -> binding.layout().type(field) + " "
                        + binding.column(field).columnType())
                .collect(toList());
        return digest((encoder(asked).scheme() + types).getBytes(UTF_8));
    }

    /** One for each change, in order. */
    public synchronized List<String> of(Session asked, List<Change> changes) throws IOException {
        SortKeyEncoder sortKeys = encoder(asked);
        ByteBuilder sortKey = new ByteBuilder();
        List<String> digests = new ArrayList<>();
        boolean isComplete = false;
        while (!isComplete) {
            isComplete = true;
            digests.clear();
            for (Change change : changes) {
                Literal[] values = change.fields(binding.layout().size());
                isComplete &= sortKeys.encode(field -> values[field], sortKey) != SortKeyEncoder.Outcome.AWAITS_SERVER;
                digests.add(digest(sortKey.toByteArray()));
            }
            sortKeys.askServer();
        }
        sortKeys.forgetAnswersIfFull();
        return digests;
    }

    /** It keeps what it has learnt of the collations, and asks further questions in the caller's session. */
    private SortKeyEncoder encoder(Session asked) throws IOException {
        session = asked;
        if (encoder == null) {
            encoder = new SortKeyEncoder(binding, new Inspector() {
                @Override
                public <T> T ask(ConnectionPool.Work<T> question) throws IOException {
                    return question.run(requireNonNull(session));
                }
            });
        }
        return encoder;
    }

    private static String digest(byte[] bytes) {
        return UUID.nameUUIDFromBytes(bytes).toString();
    }
}
