package dev.klamm.protocol;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import org.apache.kafka.common.errors.InvalidRegularExpression;

/** A regular expression from a client, in RE2's syntax. Matching takes linear time, and compiling bounded memory. */
public final class ClientPattern {
    private static final int MAX_EXPANDED_CHARS = 100_000;
    /** After a group, or an empty quotation, a count may repeat other counts. */
    private static final Pattern COUNT = Pattern.compile("([)E]?)\\{(?:\\d+,)?(\\d+),?}");

    private final Pattern pattern;

    private ClientPattern(Pattern pattern) {
        this.pattern = pattern;
    }

    /** Throws {@link InvalidRegularExpression} with the cause. */
    public static ClientPattern compile(String expression) {
        if (expandedChars(expression) > MAX_EXPANDED_CHARS) {
            throw new InvalidRegularExpression("The expression is too large with its {n} repetitions written out.");
        }
        try {
            return new ClientPattern(Pattern.compile(expression));
        } catch (PatternSyntaxException e) {
            throw new InvalidRegularExpression("The expression is not valid: " + e.getDescription() + ".");
        } catch (StackOverflowError e) {
            throw new InvalidRegularExpression("The expression is nested too deeply.");
        }
    }

    /** Whether all of the text matches. */
    public boolean matches(String text) {
        return pattern.matches(text);
    }

    /** An upper bound. RE2/J writes repetitions out, so that a few nested ones would fill the heap. */
    private static double expandedChars(String expression) {
        double nested = 1;
        double plain = 1;
        for (var counts = COUNT.matcher(expression); counts.find(); ) {
            double count = Math.max(1, Double.parseDouble(counts.group(2)));
            if (counts.group(1).isEmpty()) {
                plain = Math.max(plain, count);
            } else {
                nested *= count;
            }
        }
        return expression.length() * plain * nested;
    }
}
