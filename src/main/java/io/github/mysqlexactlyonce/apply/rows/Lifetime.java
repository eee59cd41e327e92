package io.github.mysqlexactlyonce.apply.rows;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.Folder;
import io.github.mysqlexactlyonce.change.encoding.Binding;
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

    static Lifetime of(List<Change> changes, Binding binding, Folder folder) {
        if (binding.table().selfReferences().isEmpty()
                || !changes.stream().allMatch(change -> folder.haveSameKey(changes.get(0), change))) {
            return new Lifetime(List.of(), changes, List.of());
        }
        int end = changes.size();
        while (end > 0 && changes.get(end - 1).kind() == Kind.DELETE) {
            end--;
        }
        int start = end;
        while (start > 0 && changes.get(start - 1).kind() != Kind.DELETE) {
            start--;
        }
        return new Lifetime(
                changes.subList(0, start), changes.subList(start, end), changes.subList(end, changes.size()));
    }

    /** Up to the last delete that an upsert follows. */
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
