package dev.klamm.log;

import java.io.IOException;

/** Work on files that has a result. */
interface IoTask<T> {
    T run() throws IOException;
}
