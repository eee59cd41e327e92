package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.ErrorClass;
import io.github.mysqlexactlyonce.mysql.MySqlException;
import io.github.mysqlexactlyonce.mysql.Session;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.BadRowHandler;
import java.io.IOException;

/** Decides the fate of a change that cannot be applied. */
final class Rejections implements BadRowHandler {
    private final Session session;
    private final Target target;
    private final Binding binding;
    private final boolean patient;

    Rejections(Session session, Target target, Binding binding, boolean patient) {
        this.session = session;
        this.target = target;
        this.binding = binding;
        this.patient = patient;
    }

    @Override
    public boolean goesOn() {
        return target.hasDeadLetters();
    }

    @Override
    public void reject(Change change, BadRow why) throws IOException {
        target.deadLetters()
                .orElseThrow(() -> target.ledger().isPresent() ? why.afterItsCheckpoint() : why.beforeItsCheckpoint())
                .add(session, binding.layout(), change, why.problem());
    }

    @Override
    public void reject(Change change, MySqlException refusal) throws IOException {
        String problem = String.format(
                "MySQL refuses %s in %s: %s.", binding.layout().identify(change), target.table(), refusal.getMessage());
        if (patient && target.ledger().isEmpty() && refusal.isConflict()) {
            // The writers of a sink without a ledger commit side by side.
            throw new MySqlException(ErrorClass.RETRY, problem + " Waiting for other writers' rows.");
        }
        reject(
                change,
                refusal.isTooLarge() ? BadRow.tooLarge(problem) : new BadRow(problem, "Change the table or the query"));
    }
}
