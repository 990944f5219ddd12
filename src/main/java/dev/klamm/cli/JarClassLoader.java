package dev.klamm.cli;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Defines classes straight from one jar. For each class, the JVM's own loader searches two others, builds a URL and reads
 * the manifest; a start does that so often that compiling it takes much of a core. Resources, and the classes that the
 * jar lacks, still come from that loader.
 */
final class JarClassLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final JarFile jar;
    private final Manifest manifest;
    private final ProtectionDomain domain;
    private final Set<String> packages = ConcurrentHashMap.newKeySet();

    private JarClassLoader(JarFile jar, Class<?> member) throws IOException {
        super(new URL[0], member.getClassLoader());
        this.jar = jar;
        this.manifest = jar.getManifest();
        this.domain = new ProtectionDomain(member.getProtectionDomain().getCodeSource(), null, this, null);
    }

    static ClassLoader forJarOf(Class<?> member) throws IOException, URISyntaxException {
        URL location = member.getProtectionDomain().getCodeSource().getLocation();
        return new JarClassLoader(
                new JarFile(new File(location.toURI()), false, ZipFile.OPEN_READ, Runtime.version()), member);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("java.")) {
            return Class.forName(name, false, getPlatformClassLoader());
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            Class<?> own = loaded == null ? defineFromJar(name) : loaded;
            return own == null ? getParent().loadClass(name) : own;
        }
    }

    private @Nullable Class<?> defineFromJar(String name) throws ClassNotFoundException {
        ZipEntry entry = jar.getEntry(name.replace('.', '/').concat(".class"));
        if (entry == null) {
            return null;
        }
        byte[] bytes = new byte[(int) entry.getSize()];
        try (InputStream content = jar.getInputStream(entry)) {
            int readBytes = content.readNBytes(bytes, 0, bytes.length);
            describePackageOf(name);
            return defineClass(name, bytes, 0, readBytes, domain);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    /** The manifest gives a package its version, which it must have before its first class. */
    private void describePackageOf(String className) {
        String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
        if (!packages.contains(name)) {
            synchronized (packages) {
                if (getDefinedPackage(name) == null) {
                    definePackage(name, manifest, null);
                }
                packages.add(name);
            }
        }
    }
}
