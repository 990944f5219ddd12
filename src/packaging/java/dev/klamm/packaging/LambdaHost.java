package dev.klamm.packaging;

import static org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.H_INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.H_INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.H_INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.H_NEWINVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Gives each lambda of one class a class file. The JVM would generate the same class at the lambda's first use, which
 * costs several times what loading it does, and a start meets a thousand of them. Serializable lambdas are left alone.
 */
final class LambdaHost {
    private final ClassNode host = new ClassNode();
    private final Map<String, byte[]> classes = new LinkedHashMap<>();

    private LambdaHost() {}

    /** Returns the new class files and the changed one by their internal names, or nothing if there is no lambda. */
    static Map<String, byte[]> rewrite(byte[] classFile) {
        var lambdas = new LambdaHost();
        new ClassReader(classFile).accept(lambdas.host, 0);
        List.copyOf(lambdas.host.methods).forEach(lambdas::replaceLambdasIn);
        if (!lambdas.classes.isEmpty()) {
            lambdas.classes.put(lambdas.host.name, lambdas.toBytes());
        }
        return lambdas.classes;
    }

    /** A static call takes from the stack and leaves on it what the dynamic one did, so the frames stay true. */
    private void replaceLambdasIn(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof InvokeDynamicInsnNode site && isPlainLambda(site)) {
                int number = classes.size();
                var lambda = new LambdaClass(
                        Type.getObjectType(host.name + "$$Lambda$" + number),
                        Type.getMethodType(site.desc),
                        new Method(site.name, ((Type) site.bsmArgs[0]).getDescriptor()),
                        (Type) site.bsmArgs[2],
                        addBridge("lambda$" + number, (Handle) site.bsmArgs[1]));
                String name = lambda.type().getInternalName();
                classes.put(name, lambda.toBytes(host.version));
                method.instructions.set(site, new MethodInsnNode(INVOKESTATIC, name, LambdaClass.FACTORY, site.desc));
            }
        }
    }

    private static boolean isPlainLambda(InvokeDynamicInsnNode site) {
        return site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
                && site.bsm.getName().equals("metafactory");
    }

    /** Adds a static method that calls the target, which may be one that only the host has the right to call. */
    private Handle addBridge(String name, Handle target) {
        Type owner = Type.getObjectType(target.getOwner());
        boolean constructs = target.getTag() == H_NEWINVOKESPECIAL;
        List<Type> parameters = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
        if (!constructs && target.getTag() != H_INVOKESTATIC) {
            parameters.add(0, target.getTag() == H_INVOKESPECIAL ? Type.getObjectType(host.name) : owner);
        }
        String descriptor = Type.getMethodDescriptor(
                constructs ? owner : Type.getReturnType(target.getDesc()), parameters.toArray(Type[]::new));
        boolean inInterface = (host.access & ACC_INTERFACE) != 0;
        int access = ACC_STATIC | ACC_SYNTHETIC | (inInterface ? ACC_PUBLIC : 0);

        var code =
                new GeneratorAdapter(host.visitMethod(access, name, descriptor, null, null), access, name, descriptor);
        if (constructs) {
            code.newInstance(owner);
            code.visitInsn(DUP);
        }
        code.loadArgs();
        code.visitMethodInsn(
                opcodeOf(target), target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
        code.returnValue();
        code.endMethod();
        return new Handle(H_INVOKESTATIC, host.name, name, descriptor, inInterface);
    }

    private static int opcodeOf(Handle target) {
        return switch (target.getTag()) {
            case H_INVOKESTATIC -> INVOKESTATIC;
            case H_INVOKEVIRTUAL -> INVOKEVIRTUAL;
            case H_INVOKEINTERFACE -> INVOKEINTERFACE;
            case H_INVOKESPECIAL, H_NEWINVOKESPECIAL -> INVOKESPECIAL;
            default -> throw new IllegalArgumentException(target + " is no method.");
        };
    }

    private byte[] toBytes() {
        var writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        host.accept(writer);
        return writer.toByteArray();
    }
}
