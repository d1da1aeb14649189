package io.flussnative.build;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;

/**
 * Adds the contents of other jars to a jar. Entries are copied still compressed, which is many
 * times quicker than the shade plugin, and a file that would hide another is an error.
 */
public final class BundleJar {
    /** Ours comes first and replaces stock's: two catalogs named "fluss" would be ambiguous. */
    private static final Set<String> FIRST_WINS =
            Set.of(
                    "META-INF/MANIFEST.MF",
                    "META-INF/LICENSE",
                    "META-INF/services/org.apache.flink.table.factories.Factory");

    /** For Flink 2, we replace some of these classes of connector 1.0.0. */
    private static final String ADAPTERS = "org/apache/fluss/flink/adapter/";

    private final Set<String> written = new HashSet<>();
    private final Map<String, ByteArrayOutputStream> joined = new TreeMap<>();
    private final ZipArchiveOutputStream out;

    private BundleJar(ZipArchiveOutputStream out) {
        this.out = out;
    }

    /** Takes the jar to extend, and a comma-separated list of the jars to add. */
    public static void main(String[] args) throws IOException {
        List<Path> others = new ArrayList<>();
        for (String other : args[1].split(",")) {
            others.add(Path.of(other.trim()));
        }
        bundle(Path.of(args[0]), others);
    }

    static void bundle(Path jar, List<Path> others) throws IOException {
        Path partial = jar.resolveSibling(jar.getFileName() + ".partial");
        try (ZipArchiveOutputStream out = new ZipArchiveOutputStream(partial)) {
            BundleJar bundle = new BundleJar(out);
            bundle.add(jar);
            for (Path other : others) {
                bundle.add(other);
            }
            bundle.writeJoined();
        }
        Files.move(partial, jar, StandardCopyOption.REPLACE_EXISTING);
    }

    private void add(Path jar) throws IOException {
        try (ZipFile zip = ZipFile.builder().setPath(jar).get()) {
            for (ZipArchiveEntry entry : Collections.list(zip.getEntriesInPhysicalOrder())) {
                String name = entry.getName();
                if (name.endsWith("module-info.class")) {
                    continue;
                }
                if (isJoined(name)) {
                    join(zip, entry);
                } else if (written.add(name)) {
                    out.addRawArchiveEntry(entry, zip.getRawInputStream(entry));
                } else if (!entry.isDirectory()
                        && !FIRST_WINS.contains(name)
                        && !name.startsWith(ADAPTERS)) {
                    throw new IOException(name + " of " + jar + " is already in the bundle");
                }
            }
        }
    }

    private static boolean isJoined(String name) {
        return name.equals("META-INF/NOTICE")
                || name.equals("META-INF/DEPENDENCIES")
                || (name.matches("META-INF/services/.+") && !FIRST_WINS.contains(name));
    }

    private void join(ZipFile zip, ZipArchiveEntry entry) throws IOException {
        ByteArrayOutputStream text =
                joined.computeIfAbsent(entry.getName(), name -> new ByteArrayOutputStream());
        try (InputStream in = zip.getInputStream(entry)) {
            in.transferTo(text);
        }
        text.write('\n');
    }

    private void writeJoined() throws IOException {
        for (Map.Entry<String, ByteArrayOutputStream> file : joined.entrySet()) {
            out.putArchiveEntry(new ZipArchiveEntry(file.getKey()));
            file.getValue().writeTo(out);
            out.closeArchiveEntry();
        }
    }
}
