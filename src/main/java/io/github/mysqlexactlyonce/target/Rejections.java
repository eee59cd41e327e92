package io.github.mysqlexactlyonce.target;

import io.github.mysqlexactlyonce.change.Change;
import io.github.mysqlexactlyonce.mysql.error.ErrorClass;
import io.github.mysqlexactlyonce.mysql.error.MySqlException;
import io.github.mysqlexactlyonce.target.deadletter.LetterTracker;
import io.github.mysqlexactlyonce.target.encoding.BadRow;
import io.github.mysqlexactlyonce.target.encoding.Binding;
import io.github.mysqlexactlyonce.target.write.BadRowHandler;
import java.io.IOException;
import java.util.Optional;

/** Decides the fate of a change that cannot be applied. */
final class Rejections implements BadRowHandler {
    private final Optional<LetterTracker> letters;
    private final Target target;
    private final Binding binding;
    private final boolean patient;

    Rejections(Optional<LetterTracker> letters, Target target, Binding binding, boolean patient) {
        this.letters = letters;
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
        letters.orElseThrow(() -> target.ledger().isPresent() ? why.afterItsCheckpoint() : why.beforeItsCheckpoint())
                .add(change, why.problem());
    }

    @Override
    public void reject(Change change, MySqlException refusal) throws IOException {
        BadRow why = BadRow.refused(binding, change, refusal);
        if (patient && target.ledger().isEmpty() && refusal.isConflict()) {
            // The writers of a sink without a ledger commit side by side.
            throw new MySqlException(ErrorClass.RETRY, why.problem() + " Waiting for other writers' rows.");
        }
        reject(change, why);
    }
}
