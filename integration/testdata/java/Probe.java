import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.ServiceLoader;

/** Says what its class loader finds. Each argument is a question, and gets a line. */
public class Probe {
  public static void main(String[] args) throws Exception {
    for (String arg : args) {
      String[] words = arg.split(" ");
      System.out.println(switch (words[0]) {
        case "resource" -> resource(words[1]);
        case "class" -> Class.forName(words[1]).getConstructor().newInstance();
        case "services" -> ServiceLoader.load(Runnable.class).stream().map(ServiceLoader.Provider::get).toList();
        case "method" -> Arrays.stream(Class.forName(words[1], false, Probe.class.getClassLoader()).getMethods())
            .anyMatch(method -> method.getName().equals(words[2]));
        case "copy" -> Files.copy(Path.of(words[1]), Path.of(words[2]),
            StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
        default -> throw new IllegalArgumentException(arg);
      });
    }
  }

  static String resource(String name) throws Exception {
    try (InputStream in = Probe.class.getClassLoader().getResourceAsStream(name)) {
      return in == null ? "absent" : new String(in.readAllBytes());
    }
  }
}
