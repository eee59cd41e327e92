/** What MySQL records of each sink: who owns it, what is applied, and what is under way. */
@NullMarked
package io.github.mysqlexactlyonce.ledger;

import org.jspecify.annotations.NullMarked;
