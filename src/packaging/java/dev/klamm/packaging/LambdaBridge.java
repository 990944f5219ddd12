package dev.klamm.packaging;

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
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/** A static method of a lambda's host that calls its target, which may be one that only the host has the right to call. */
record LambdaBridge(Type host, Handle target) {
    String descriptor() {
        List<Type> parameters = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
        if (!constructs() && target.getTag() != H_INVOKESTATIC) {
            parameters.add(0, target.getTag() == H_INVOKESPECIAL ? host : owner());
        }
        return Type.getMethodDescriptor(
                constructs() ? owner() : Type.getReturnType(target.getDesc()), parameters.toArray(Type[]::new));
    }

    void write(GeneratorAdapter code) {
        if (constructs()) {
            code.newInstance(owner());
            code.dup();
        }
        code.loadArgs();
        code.visitMethodInsn(opcode(), target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
    }

    private Type owner() {
        return Type.getObjectType(target.getOwner());
    }

    private boolean constructs() {
        return target.getTag() == H_NEWINVOKESPECIAL;
    }

    private int opcode() {
        return switch (target.getTag()) {
            case H_INVOKESTATIC -> INVOKESTATIC;
            case H_INVOKEVIRTUAL -> INVOKEVIRTUAL;
            case H_INVOKEINTERFACE -> INVOKEINTERFACE;
            case H_INVOKESPECIAL, H_NEWINVOKESPECIAL -> INVOKESPECIAL;
            default -> throw new IllegalArgumentException(target + " is no method.");
        };
    }
}
