package io.github.mysqlexactlyonce.protocol;

import io.github.mysqlexactlyonce.change.KeyChanges;
import java.io.IOException;

/** Chains that can be gone through again and again, without all being in memory. */
public interface KeyChangesSource {
    /** Takes one chain. */
    interface Visitor {
        void visit(KeyChanges chain) throws IOException;
    }

    /** The same chains in the same order each time. */
    void forEach(Visitor visitor) throws IOException;
}
