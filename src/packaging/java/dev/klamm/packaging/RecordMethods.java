package dev.klamm.packaging;

import static org.objectweb.asm.Opcodes.F_NEW;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/** The code of a record's {@code equals} and {@code hashCode}, as {@link Record} specifies them. */
record RecordMethods(Type type, List<Handle> fields) {
    private static final Type OBJECT = Type.getType(Object.class);

    /** The site's arguments are the record, its fields' names, and then the fields. */
    static RecordMethods of(InvokeDynamicInsnNode site) {
        return new RecordMethods(
                (Type) site.bsmArgs[0],
                Arrays.stream(site.bsmArgs).skip(2).map(Handle.class::cast).toList());
    }

    void writeEquals(GeneratorAdapter code) {
        Label differs = code.newLabel();
        code.loadArg(1);
        code.instanceOf(type);
        code.ifZCmp(GeneratorAdapter.EQ, differs);
        for (Handle field : fields) {
            Type operand = load(code, 0, field);
            load(code, 1, field);
            boolean isObject = operand.equals(OBJECT);
            code.invokeStatic(
                    helperFor(operand),
                    isObject
                            ? new Method("equals", Type.BOOLEAN_TYPE, new Type[] {operand, operand})
                            : new Method("compare", Type.INT_TYPE, new Type[] {operand, operand}));
            code.ifZCmp(isObject ? GeneratorAdapter.EQ : GeneratorAdapter.NE, differs);
        }
        code.push(true);
        code.returnValue();
        code.mark(differs);
        code.visitFrame(F_NEW, 0, new Object[0], 0, new Object[0]);
        code.push(false);
    }

    void writeHashCode(GeneratorAdapter code) {
        code.push(0);
        for (Handle field : fields) {
            code.push(31);
            code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
            Type operand = load(code, 0, field);
            code.invokeStatic(helperFor(operand), new Method("hashCode", Type.INT_TYPE, new Type[] {operand}));
            code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
        }
    }

    /** Returns the type under which the field's value is compared and hashed. */
    private Type load(GeneratorAdapter code, int argument, Handle field) {
        Type declared = Type.getType(field.getDesc());
        code.loadArg(argument);
        code.checkCast(type);
        code.getField(type, field.getName(), declared);
        return declared.getSort() >= Type.ARRAY ? OBJECT : declared;
    }

    private static Type helperFor(Type operand) {
        return Type.getType(
                switch (operand.getSort()) {
                    case Type.BOOLEAN -> Boolean.class;
                    case Type.CHAR -> Character.class;
                    case Type.BYTE -> Byte.class;
                    case Type.SHORT -> Short.class;
                    case Type.INT -> Integer.class;
                    case Type.LONG -> Long.class;
                    case Type.FLOAT -> Float.class;
                    case Type.DOUBLE -> Double.class;
                    default -> Objects.class;
                });
    }
}
