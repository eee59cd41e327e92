package io.github.mysqlexactlyonce.target.conflict;

import static java.util.stream.Collectors.toList;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.change.Change.Kind;
import io.github.mysqlexactlyonce.change.ChangeCompactor;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The changes of a key, split where it matters when its row goes relative to the other rows. */
final class Lifetime {
    private final List<Change> changes;
    private final List<Change> current = new ArrayList<>();
    private int start;
    private int end;

    Lifetime(List<Change> changes, Binding binding) {
        this.changes = changes;
        ChangeCompactor compactor = binding.compactorOfRefused();
        int afterLastDelete = 0;
        Change newest = null;
        for (int i = 0; i < changes.size(); i++) {
            Change change = changes.get(i);
            List<Change> folded = newest == null || !binding.layout().rules().hasVersion()
                    ? List.of(change)
                    : compactor.fold(List.of(newest, change));
            // A change that is older than the one before it does nothing.
            if (!folded.equals(Collections.singletonList(newest))) {
                newest = folded.get(folded.size() - 1);
                current.add(change);
                if (change.kind() == Kind.DELETE) {
                    afterLastDelete = i + 1;
                } else {
                    start = afterLastDelete;
                    end = i + 1;
                }
            }
        }
        if (afterLastDelete <= end) {
            end = changes.size();
        } else if (binding.table().selfReferences().isEmpty()
                || binding.layout().rules().clearsOnDelete()) {
            start = changes.size();
            end = start;
        }
    }

    /** Up to the last delete that can come before the other rows' updates. */
    List<Change> oldRowGoes() {
        return changes.subList(0, start);
    }

    List<Change> rowIsWritten() {
        return changes.subList(start, end);
    }

    /** In a table that refers to itself, the deletes at the end. */
    List<Change> rowGoes() {
        return changes.subList(end, changes.size());
    }

    /** The changes that no earlier one outranks. */
    List<Change> current() {
        return current;
    }

    /** Those of {@link #rowIsWritten()} that no earlier one outranks. */
    List<Change> newValues() {
        Set<Change> written = new HashSet<>(rowIsWritten());
        return current.stream().filter(written::contains).collect(toList());
    }

    /** The updates of the stored row that other changes follow. */
    List<Change> passingValues() {
        return current.stream()
                .limit(Math.max(0, current.size() - 1))
                .takeWhile(change -> change.kind() == Kind.UPSERT)
                .collect(toList());
    }
}
