package dev.klamm.log.io;

import java.io.IOException;

/** A partition's files lack data that was known to be flushed. */
public final class DamagedLogException extends IOException {
    private static final long serialVersionUID = 1L;

    public DamagedLogException(String cause, String fix) {
        super(cause + " " + fix);
    }
}
