/** Reads the settings of a broker from its file, the environment and flags. It blocks. */
@NullMarked
package dev.klamm.config.load;

import org.jspecify.annotations.NullMarked;
