package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.List;

/** A chain split for a table that refers to itself, where it matters when a row goes relative to the other rows. */
final class Lifetime {
    private final List<Change> oldRowGoes;
    private final List<Change> rowIsWritten;
    private final List<Change> rowGoes;

    private Lifetime(List<Change> oldRowGoes, List<Change> rowIsWritten, List<Change> rowGoes) {
        this.oldRowGoes = oldRowGoes;
        this.rowIsWritten = rowIsWritten;
        this.rowGoes = rowGoes;
    }

    static Lifetime of(List<Change> chain, Binding binding, ChangeCompactor folder) {
        if (binding.table().selfReferences().isEmpty()
                || !chain.stream().allMatch(change -> folder.haveSameKey(chain.get(0), change))) {
            return new Lifetime(List.of(), chain, List.of());
        }
        // A delete that is older than the change before it ends nothing.
        List<Change> changes = binding.layout().rules().hasVersion() ? folder.fold(chain) : chain;
        int end = changes.size();
        while (end > 0 && changes.get(end - 1).kind() == Kind.DELETE) {
            end--;
        }
        int start = end;
        while (start > 0 && changes.get(start - 1).kind() != Kind.DELETE) {
            start--;
        }
        List<Change> earlierDeletes = changes.subList(0, start).stream()
                .filter(change -> change.kind() == Kind.DELETE)
                .collect(toList());
        return new Lifetime(earlierDeletes, changes.subList(start, end), changes.subList(end, changes.size()));
    }

    /** The deletes that an upsert follows. What was written before them no longer matters. */
    List<Change> oldRowGoes() {
        return oldRowGoes;
    }

    List<Change> rowIsWritten() {
        return rowIsWritten;
    }

    /** The deletes at the end. */
    List<Change> rowGoes() {
        return rowGoes;
    }
}
