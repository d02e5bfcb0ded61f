package culprit.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Files;
import javax.tools.SimpleJavaFileObject;

/** A source for javac, which counts characters where culprit counts bytes. */
final class SourceText extends SimpleJavaFileObject {
    final String text;
    private final int[] offsets;

    /** A byte that is not UTF-8 stands for the character of its number, so that none is lost. */
    SourceText(String name, String path) throws IOException {
        super(new File(name).toURI(), Kind.SOURCE);
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(new File(path).toPath()));
        CharBuffer characters = CharBuffer.allocate(bytes.limit());
        CharsetDecoder decoder = UTF_8.newDecoder();
        offsets = new int[bytes.limit() + 1];
        for (int known = 0; bytes.hasRemaining();) {
            boolean isMalformed = decoder.decode(bytes, characters, true).isError();
            for (; known < characters.position(); known++) {
                offsets[known + 1] = offsets[known] + bytesOf(characters.get(known));
            }
            if (isMalformed) {
                characters.put((char) Byte.toUnsignedInt(bytes.get()));
                offsets[++known] = bytes.position();
            }
        }
        text = new String(characters.array(), 0, characters.position());
    }

    private static int bytesOf(char character) {
        if (character < 0x80) {
            return 1;
        }
        return character < 0x800 || Character.isSurrogate(character) ? 2 : 3;
    }

    int byteOffset(int position) {
        return offsets[position];
    }

    @Override
    public CharSequence getCharContent(boolean ignoresErrors) {
        return text;
    }
}
