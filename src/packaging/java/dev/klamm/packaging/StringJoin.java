package dev.klamm.packaging;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/** The code of one {@code +} of strings, as {@link java.lang.invoke.StringConcatFactory} specifies it. */
record StringJoin(InvokeDynamicInsnNode site) {
    private static final Type BUILDER = Type.getType(StringBuilder.class);
    private static final String ARGUMENT = "\1";
    private static final String CONSTANT = "\2";
    private static final Pattern PIECE = Pattern.compile("[\1\2]|[^\1\2]+");

    void write(GeneratorAdapter code) {
        code.newInstance(BUILDER);
        code.dup();
        code.invokeConstructor(BUILDER, Method.getMethod("void <init>()"));
        int argument = 0;
        int constant = 1;
        String recipe = (String) site.bsmArgs[0];
        for (String piece :
                PIECE.matcher(recipe).results().map(MatchResult::group).toList()) {
            if (piece.equals(ARGUMENT)) {
                code.loadArg(argument);
                append(code, Type.getArgumentTypes(site.desc)[argument++]);
            } else {
                code.push(piece.equals(CONSTANT) ? (String) site.bsmArgs[constant++] : piece);
                append(code, Type.getType(String.class));
            }
        }
        code.invokeVirtual(BUILDER, Method.getMethod("String toString()"));
    }

    private static void append(GeneratorAdapter code, Type type) {
        Type parameter = switch (type.getSort()) {
            case Type.OBJECT, Type.ARRAY -> Type.getType(Object.class);
            case Type.BYTE, Type.SHORT -> Type.INT_TYPE;
            default -> type;
        };
        code.invokeVirtual(BUILDER, new Method("append", BUILDER, new Type[] {parameter}));
    }
}
