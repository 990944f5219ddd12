package dev.klamm.packaging;

import static org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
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
 * Turns the dynamic calls of one class into plain code: its lambdas, its joins of strings, and a record's comparison and
 * hash. The JVM would generate code for each at its first use, which costs several times what loading it does, and a start
 * meets over a thousand of them. Serializable lambdas are left alone.
 */
final class DynamicCalls {
    private final ClassNode host = new ClassNode();
    private final Map<String, byte[]> classes = new LinkedHashMap<>();
    private int replacedCount;

    private DynamicCalls() {}

    /** Returns the new class files and the changed one by their internal names, or nothing if there is no such call. */
    static Map<String, byte[]> rewrite(byte[] classFile) {
        var calls = new DynamicCalls();
        new ClassReader(classFile).accept(calls.host, 0);
        List.copyOf(calls.host.methods).forEach(calls::replaceCallsIn);
        if (calls.replacedCount > 0) {
            calls.classes.put(calls.host.name, calls.toBytes());
        }
        return calls.classes;
    }

    /** A static call takes from the stack and leaves on it what the dynamic one did, so the frames stay true. */
    private void replaceCallsIn(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            Handle plain = instruction instanceof InvokeDynamicInsnNode site ? addCodeFor(site) : null;
            if (plain != null) {
                method.instructions.set(
                        instruction,
                        new MethodInsnNode(
                                INVOKESTATIC, plain.getOwner(), plain.getName(), plain.getDesc(), plain.isInterface()));
                replacedCount++;
            }
        }
    }

    private @Nullable Handle addCodeFor(InvokeDynamicInsnNode site) {
        return switch (site.bsm.getOwner() + "." + site.bsm.getName()) {
            case "java/lang/invoke/LambdaMetafactory.metafactory" -> addLambda(site);
            case "java/lang/invoke/StringConcatFactory.makeConcatWithConstants" ->
                addMethod("join", site.desc, new StringJoin(site)::write);
            case "java/lang/runtime/ObjectMethods.bootstrap" ->
                switch (site.name) {
                    case "equals" -> addMethod("equals", site.desc, RecordMethods.of(site)::writeEquals);
                    case "hashCode" -> addMethod("hashCode", site.desc, RecordMethods.of(site)::writeHashCode);
                    default -> null;
                };
            default -> null;
        };
    }

    private Handle addLambda(InvokeDynamicInsnNode site) {
        var bridge = new LambdaBridge(Type.getObjectType(host.name), (Handle) site.bsmArgs[1]);
        var lambda = new LambdaClass(
                Type.getObjectType(host.name + "$$Lambda$" + classes.size()),
                Type.getMethodType(site.desc),
                new Method(site.name, ((Type) site.bsmArgs[0]).getDescriptor()),
                (Type) site.bsmArgs[2],
                addMethod("lambda", bridge.descriptor(), bridge::write));
        String name = lambda.type().getInternalName();
        classes.put(name, lambda.toBytes(host.version));
        return new Handle(H_INVOKESTATIC, name, LambdaClass.FACTORY, site.desc, false);
    }

    /** The body leaves the result on the stack. */
    private Handle addMethod(String kind, String descriptor, Consumer<GeneratorAdapter> body) {
        String name = kind + "$" + replacedCount;
        boolean inInterface = (host.access & ACC_INTERFACE) != 0;
        int access = ACC_STATIC | ACC_SYNTHETIC | (inInterface ? ACC_PUBLIC : 0);
        var code =
                new GeneratorAdapter(host.visitMethod(access, name, descriptor, null, null), access, name, descriptor);
        body.accept(code);
        code.returnValue();
        code.endMethod();
        return new Handle(H_INVOKESTATIC, host.name, name, descriptor, inInterface);
    }

    private byte[] toBytes() {
        var writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        host.accept(writer);
        return writer.toByteArray();
    }
}
