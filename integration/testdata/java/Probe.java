import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.ServiceLoader;

/** Says what its class loader finds. Each argument is a question, and gets a line. */
public class Probe {
  public static void main(String[] args) throws Exception {
    ask(Probe.class.getClassLoader(), Arrays.asList(args));
  }

  static void ask(ClassLoader loader, List<String> questions) throws Exception {
    for (String question : questions) {
      String[] words = question.split(" ");
      System.out.println(switch (words[0]) {
        case "resource" -> read(loader.getResource(words[1]));
        case "resources" -> readAll(loader, words[1]);
        case "lines" -> readAll(loader, words[1]).stream().flatMap(String::lines).distinct().toList();
        case "class" -> loader.loadClass(words[1]).getConstructor().newInstance();
        case "fields" -> fields(loader, words[1]);
        case "version" -> loader.loadClass(words[1]).getPackage().getImplementationVersion();
        case "package" -> describe(loader, words[1]);
        case "source" -> Path.of(loader.loadClass(words[1]).getProtectionDomain().getCodeSource().getLocation().toURI()).getFileName();
        case "signed" -> loader.loadClass(words[1]).getSigners() != null;
        case "input" -> System.in.read();
        case "services" -> ServiceLoader.load(Runnable.class, loader).stream().map(ServiceLoader.Provider::get).toList();
        case "method" -> Arrays.stream(loader.loadClass(words[1]).getMethods()).anyMatch(m -> m.getName().equals(words[2]));
        case "copy" -> Files.copy(Path.of(words[1]), Path.of(words[2]),
            StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES);
        default -> throw new IllegalArgumentException(question);
      });
    }
  }

  static String fields(ClassLoader loader, String name) {
    try {
      return String.join(",", Arrays.stream(loader.loadClass(name).getFields()).map(Field::getName).toList());
    } catch (ClassNotFoundException e) {
      return "absent";
    }
  }

  static String describe(ClassLoader loader, String name) {
    try {
      Package p = loader.loadClass(name).getPackage();
      return Arrays.asList(p.getImplementationTitle(), p.getImplementationVersion(), p.getSpecificationVendor(), p.isSealed()).toString();
    } catch (ClassNotFoundException | SecurityException e) {
      return e.getClass().getSimpleName();
    }
  }

  static List<String> readAll(ClassLoader loader, String name) throws Exception {
    List<String> all = new ArrayList<>();
    for (URL url : Collections.list(loader.getResources(name))) {
      all.add(read(url));
    }
    return all;
  }

  static String read(URL url) throws Exception {
    if (url == null) {
      return "absent";
    }
    try (InputStream in = url.openStream()) {
      return new String(in.readAllBytes());
    }
  }
}
