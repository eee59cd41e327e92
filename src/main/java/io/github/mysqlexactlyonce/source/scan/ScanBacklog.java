package io.github.mysqlexactlyonce.source.scan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What no reader has yet: splits that are ready, and the rest of the table, which is still to be cut. */
final class ScanBacklog {
    final List<ScanSplit> ready;
    final @Nullable ScanSplit uncut;

    ScanBacklog(List<ScanSplit> ready, @Nullable ScanSplit uncut) {
        this.ready = List.copyOf(ready);
        this.uncut = uncut;
    }
}
