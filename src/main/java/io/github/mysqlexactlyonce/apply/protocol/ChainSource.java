package io.github.mysqlexactlyonce.apply.protocol;

import io.github.mysqlexactlyonce.change.Chain;
import java.io.IOException;

/** Chains that can be gone through again and again, without all being in memory. */
public interface ChainSource {
    /** Takes one chain. */
    interface Visitor {
        void visit(Chain chain) throws IOException;
    }

    /** The same chains in the same order each time. */
    void forEach(Visitor visitor) throws IOException;
}
