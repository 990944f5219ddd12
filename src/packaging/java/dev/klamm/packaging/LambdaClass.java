package dev.klamm.packaging;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * The class of one lambda, as {@link java.lang.invoke.LambdaMetafactory} specifies it.
 *
 * @param factory takes what the lambda captures, and returns its interface
 * @param erased the interface's method
 * @param instantiated that method's type where the lambda is written, which calls are checked against
 * @param target a static method that takes what is captured, and then the call's arguments
 */
record LambdaClass(Type type, Type factory, Method erased, Type instantiated, Handle target) {
    static final String FACTORY = "of";

    private static final String INSTANCE = "INSTANCE";
    private static final Type OBJECT = Type.getType(Object.class);
    private static final Map<Type, Type> PRIMITIVES_BY_BOX = Stream.of(
                    boolean.class,
                    char.class,
                    byte.class,
                    short.class,
                    int.class,
                    long.class,
                    float.class,
                    double.class)
            .map(MethodType::methodType)
            .collect(Collectors.toMap(
                    each -> Type.getType(each.wrap().returnType()), each -> Type.getType(each.returnType())));

    byte[] toBytes(int version) {
        var out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        String[] interfaces = {factory.getReturnType().getInternalName()};
        out.visit(
                version,
                ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC,
                type.getInternalName(),
                null,
                OBJECT.getInternalName(),
                interfaces);
        for (int i = 0; i < captured().length; i++) {
            out.visitField(ACC_PRIVATE | ACC_FINAL, fieldName(i), captured()[i].getDescriptor(), null, null);
        }
        addMethod(out, ACC_PRIVATE, constructor(), this::initialise);
        addMethod(out, ACC_PUBLIC, erased, this::callTarget);
        var factoryMethod = new Method(FACTORY, factory.getDescriptor());
        if (captured().length > 0) {
            addMethod(out, ACC_STATIC, factoryMethod, this::construct);
        } else {
            out.visitField(ACC_PRIVATE | ACC_STATIC | ACC_FINAL, INSTANCE, type.getDescriptor(), null, null);
            addMethod(out, ACC_STATIC, factoryMethod, code -> code.getStatic(type, INSTANCE, type));
            addMethod(out, ACC_STATIC, new Method("<clinit>", "()V"), code -> {
                construct(code);
                code.putStatic(type, INSTANCE, type);
            });
        }
        return out.toByteArray();
    }

    private static void addMethod(ClassWriter out, int access, Method method, Consumer<GeneratorAdapter> body) {
        var code = new GeneratorAdapter(access, method, null, null, out);
        body.accept(code);
        code.returnValue();
        code.endMethod();
    }

    private void construct(GeneratorAdapter code) {
        code.newInstance(type);
        code.dup();
        code.loadArgs();
        code.invokeConstructor(type, constructor());
    }

    private void initialise(GeneratorAdapter code) {
        code.loadThis();
        code.invokeConstructor(OBJECT, new Method("<init>", "()V"));
        for (int i = 0; i < captured().length; i++) {
            code.loadThis();
            code.loadArg(i);
            code.putField(type, fieldName(i), captured()[i]);
        }
    }

    private void callTarget(GeneratorAdapter code) {
        Type[] wanted = Type.getArgumentTypes(target.getDesc());
        for (int i = 0; i < captured().length; i++) {
            code.loadThis();
            code.getField(type, fieldName(i), captured()[i]);
        }
        for (int i = 0; i < erased.getArgumentTypes().length; i++) {
            Type checked = instantiated.getArgumentTypes()[i];
            code.loadArg(i);
            convert(code, erased.getArgumentTypes()[i], checked);
            convert(code, checked, wanted[captured().length + i]);
        }
        code.visitMethodInsn(INVOKESTATIC, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
        // A method without a result may return with one on its stack.
        if (!erased.getReturnType().equals(Type.VOID_TYPE)) {
            convert(code, Type.getReturnType(target.getDesc()), erased.getReturnType());
        }
    }

    private static void convert(GeneratorAdapter code, Type from, Type to) {
        if (from.equals(to)) {
            return;
        }
        if (isPrimitive(from) && isPrimitive(to)) {
            code.cast(from, to);
        } else if (isPrimitive(from)) {
            code.valueOf(from);
        } else if (isPrimitive(to)) {
            Type inside = PRIMITIVES_BY_BOX.getOrDefault(from, to);
            code.unbox(inside);
            code.cast(inside, to);
        } else {
            code.checkCast(to);
        }
    }

    private static boolean isPrimitive(Type type) {
        return PRIMITIVES_BY_BOX.containsValue(type);
    }

    private Type[] captured() {
        return factory.getArgumentTypes();
    }

    private Method constructor() {
        return new Method("<init>", Type.VOID_TYPE, captured());
    }

    private static String fieldName(int index) {
        return "captured" + index;
    }
}
