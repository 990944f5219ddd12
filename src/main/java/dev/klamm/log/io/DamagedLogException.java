package dev.klamm.log.io;

import java.io.IOException;

/** A partition's files lack something that was known to be on disk. */
public final class DamagedLogException extends IOException {
    private static final long serialVersionUID = 1L;

    public DamagedLogException(String cause, String mend) {
        super(cause + " " + mend);
    }
}
