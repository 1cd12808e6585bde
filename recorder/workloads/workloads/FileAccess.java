package workloads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.bytes;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Exercises file names, and the streams of files in a temporary directory. */
final class FileAccess {
    private FileAccess() {
    }

    static void run() throws IOException {
        names(new File("/srv/shop/orders.txt"));
        names(new File("/srv//shop/", "../old orders/may.txt"));
        names(new File(new File("/srv/shop"), ".hidden"));
        names(new File(URI.create("file:/srv/shop/price%20list.csv")));
        keep(new File("notes/today.txt").getAbsolutePath().endsWith("today.txt"), new File("alone").getParent());
        paths(Paths.get("/srv", "shop", "..", "orders.txt"));
        paths(Path.of("/srv/shop/stock/pears.csv"));
        paths(Paths.get(URI.create("file:///srv/shop/price%20list.csv")));
        File directory = Files.createTempDirectory("workload").toFile();
        try {
            byteStreams(new File(directory, "bytes"));
            charStreams(new File(directory, "chars"));
            printers(new File(directory, "printed"));
            randomAccess(new File(directory, "records"));
            metadata(directory);
        } finally {
            for (File file : directory.listFiles()) {
                keep(file.delete());
            }
            keep(directory.delete());
        }
    }

    @SuppressWarnings("deprecation")
    private static void names(File file) throws IOException {
        keep(file.getName(), file.getParent(), file.getParentFile(), file.getPath(), file.isAbsolute());
        keep(file.getAbsolutePath(), file.getAbsoluteFile(), file.getCanonicalPath(), file.getCanonicalFile());
        keep(file.toURI(), file.toURL(), file.toPath(), file.toString(), file.hashCode(), file.isHidden());
        keep(file.compareTo(new File("/srv/other")), file.equals(new File("/srv/shop/orders.txt")));
    }

    private static void paths(Path path) {
        keep(path.getFileName(), path.getParent(), path.getRoot(), path.getName(1), path.getNameCount());
        keep(path.subpath(0, 2), path.normalize(), path.toAbsolutePath(), path.toUri(), path.toFile());
        keep(path.resolve("child"), path.resolve(Paths.get("/tmp")), path.resolve(Paths.get("a/b")));
        keep(path.resolveSibling("twin"), path.resolveSibling(Paths.get("cousin")), path.relativize(Path.of("/srv/x")));
        keep(path.startsWith("/srv"), path.endsWith("pears.csv"), path.compareTo(Path.of("/var")), path.isAbsolute());
        keep(path.iterator().next(), path.hashCode(), path.equals(Path.of("/srv")));
    }

    private static void byteStreams(File file) throws IOException {
        rejects(FileNotFoundException.class, () -> new FileInputStream(file).close());
        ByteStreams.write(new FileOutputStream(file));
        ByteStreams.write(new FileOutputStream(file.getPath()));
        ByteStreams.write(new FileOutputStream(file, true));
        try (FileOutputStream owner = new FileOutputStream(file.getPath(), true)) {
            keep(owner.getChannel().size());
            ByteStreams.write(new FileOutputStream(owner.getFD()));
        }
        ByteStreams.read(new FileInputStream(file));
        try (FileInputStream owner = new FileInputStream(file.getPath())) {
            keep(owner.getChannel().position());
            ByteStreams.read(new FileInputStream(owner.getFD()));
        }
    }

    private static void charStreams(File file) throws IOException {
        CharStreams.write(new FileWriter(file));
        CharStreams.write(new FileWriter(file.getPath()));
        CharStreams.write(new FileWriter(file, true));
        CharStreams.write(new FileWriter(file.getPath(), true));
        CharStreams.write(new FileWriter(file, UTF_8));
        CharStreams.write(new FileWriter(file.getPath(), UTF_8, true));
        CharStreams.read(new FileReader(file, UTF_8));
        CharStreams.read(new FileReader(file.getPath(), UTF_8));
        Files.writeString(file.toPath(), "ASCII reads the same in every default charset. ".repeat(2));
        CharStreams.read(new FileReader(file));
        CharStreams.read(new FileReader(file.getPath()));
    }

    private static void printers(File file) throws IOException {
        ByteStreams.print(new PrintStream(file));
        ByteStreams.print(new PrintStream(file.getPath()));
        ByteStreams.print(new PrintStream(file, "UTF-8"));
        ByteStreams.print(new PrintStream(file.getPath(), "UTF-8"));
        keep(Files.readAllBytes(file.toPath()));
        CharStreams.print(new PrintWriter(file));
        CharStreams.print(new PrintWriter(file.getPath()));
        CharStreams.print(new PrintWriter(file, "UTF-8"));
        CharStreams.print(new PrintWriter(file.getPath(), "UTF-8"));
        keep(Files.readAllLines(file.toPath()));
    }

    private static void randomAccess(File file) throws IOException {
        try (RandomAccessFile records = new RandomAccessFile(file, "rw")) {
            ByteStreams.writeValues(records);
            records.seek(0);
            ByteStreams.readValues(records);
            records.setLength(4);
            records.write('+');
            records.write(bytes("appended"));
            records.write(bytes("only a part"), 5, 6);
            keep(records.getFilePointer(), records.length());
        }
        try (RandomAccessFile records = new RandomAccessFile(file.getPath(), "r")) {
            byte[] chunk = new byte[6];
            keep(records.read(), records.read(chunk), records.read(chunk, 1, 4), chunk, records.getFD().valid());
        }
    }

    private static void metadata(File directory) throws IOException {
        File file = new File(directory, "draft");
        keep(file.exists(), file.createNewFile(), file.createNewFile(), file.isFile(), file.isDirectory());
        keep(file.setLastModified(1_000_000_000_000L), file.lastModified(), file.length(), file.canRead());
        keep(file.setReadOnly(), file.setWritable(true), file.setReadable(true), file.setExecutable(false));
        keep(file.canWrite(), file.canExecute(), file.renameTo(new File(directory, "final")));
        keep(new File(directory, "inbox").mkdir(), new File(directory, "outbox").mkdirs());
        keep(File.createTempFile("upload", ".part", directory).getName().endsWith(".part"), directory.list().length);
        keep(directory.list((parent, name) -> name.endsWith("box")).length);
        keep(directory.listFiles(File::isFile).length, directory.listFiles((parent, name) -> name.isEmpty()).length);
    }
}
