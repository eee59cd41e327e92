package io.github.mysqlexactlyonce.mysql;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** A password that is read anew for each connection, so that it can change under a running job. */
final class PasswordFile implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Editors and {@code echo} add these. Spaces belong to the password. */
    private static final Pattern AROUND_THE_PASSWORD = Pattern.compile("^\\uFEFF|[\\r\\n]+\\z");

    private final String path;

    PasswordFile(String path) {
        this.path = path.strip();
        if (this.path.isEmpty()) {
            throw new IllegalArgumentException("The option 'password-file' is empty. Give it the path of a file.");
        }
    }

    String read() throws SQLException {
        String problem;
        try {
            String password =
                    AROUND_THE_PASSWORD.matcher(Files.readString(Path.of(path))).replaceAll("");
            if (!password.isEmpty()) {
                return password;
            }
            problem = "it is empty";
        } catch (IOException | InvalidPathException unreadable) {
            problem = unreadable instanceof NoSuchFileException ? "there is no such file" : unreadable.toString();
        }
        throw new SQLException(String.format(
                "Cannot read the 'password-file' %s: %s. It must be a local file in UTF-8 on each TaskManager, and on"
                        + " the client for a catalog and for statements that run there.",
                path, problem));
    }

    boolean isReadable() {
        try {
            return !read().isEmpty();
        } catch (SQLException notHere) {
            return false;
        }
    }

    @Override
    public String toString() {
        return path;
    }
}
