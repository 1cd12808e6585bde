package workloads;

import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.TEXT;
import static workloads.Samples.stream;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.StreamCorruptedException;

/** Exercises serialization. */
final class ObjectStreams {
    private ObjectStreams() {
    }

    static void run() throws IOException, ClassNotFoundException {
        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(sink)) {
            Item repeated = new Item("pear");
            out.writeObject(repeated);
            out.writeObject(repeated);
            out.writeUnshared(new Item("plum"));
            out.reset();
            out.writeObject(TEXT);
            out.writeObject(new int[] {3, 1, 4});
            out.writeObject(Item.list("fig lime"));
            out.writeObject(new Parcel());
            out.writeObject(null);
            ByteStreams.writeValues(out);
        }
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(sink.toByteArray()))) {
            keep(in.readObject(), in.readObject(), in.readUnshared(), in.readObject(), in.readObject());
            keep(in.readObject(), in.readObject() instanceof Parcel, in.readObject());
            ByteStreams.readValues(in);
        }
        ByteArrayOutputStream blocks = new ByteArrayOutputStream();
        ByteStreams.write(new ObjectOutputStream(blocks));
        ByteStreams.read(new ObjectInputStream(new ByteArrayInputStream(blocks.toByteArray())));
        rejects(StreamCorruptedException.class, () -> new ObjectInputStream(stream("not serialized")).close());
    }

    /** Writes its fields by name, which is the only way to reach PutField and GetField. */
    private static final class Parcel implements Serializable {
        private static final long serialVersionUID = 1;

        private boolean fragile = true;
        private byte zone = 4;
        private char grade = 'B';
        private short shelf = 310;
        private int grams = 1850;
        private long barcode = 4_006_381_333_931L;
        private float litres = 2.5f;
        private double price = 17.95;
        private Item content = new Item("melon");

        private void writeObject(ObjectOutputStream out) throws IOException {
            ObjectOutputStream.PutField fields = out.putFields();
            fields.put("fragile", fragile);
            fields.put("zone", zone);
            fields.put("grade", grade);
            fields.put("shelf", shelf);
            fields.put("grams", grams);
            fields.put("barcode", barcode);
            fields.put("litres", litres);
            fields.put("price", price);
            fields.put("content", content);
            out.writeFields();
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            ObjectInputStream.GetField fields = in.readFields();
            keep(fields.get("fragile", false), fields.get("zone", (byte) 1), fields.get("grade", 'A'));
            keep(fields.get("shelf", (short) 2), fields.get("grams", 3), fields.get("barcode", 4L));
            keep(fields.get("litres", 5f), fields.get("price", 6.0), fields.get("content", new Item("nothing")));
            keep(fields.defaulted("price"), fields.getObjectStreamClass().getName());
        }
    }
}
