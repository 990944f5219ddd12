package dev.klamm.log.io;

import java.io.IOException;

/** Work on files that has a result. */
public interface IoTask<T> {
    T run() throws IOException;
}
