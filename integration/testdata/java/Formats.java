import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigResolveOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.Manifest;

/**
 * Holds jarfs's parsers to the real ones. Each line of the input is a format, and then in Base64
 * jarfs's result and the copies that it came from. It prints the lines that the real parser reads
 * otherwise, and how many had a copy that it accepts.
 */
public class Formats {
  static int accepted;

  public static void main(String[] args) throws Exception {
    List<String> lines = Files.readAllLines(Path.of(args[0]));
    for (int i = 0; i < lines.size(); i++) {
      String[] words = lines.get(i).split(" ", -1);
      List<byte[]> files = List.of(words).subList(1, words.length).stream().map(Base64.getDecoder()::decode).toList();
      Object ours = read(words[0], files.subList(0, 1)), real = read(words[0], files.subList(1, files.size()));
      if (!String.valueOf(ours).equals(String.valueOf(real))) {
        System.out.println(i + ": " + ours + ", not " + real);
      }
      accepted += real == null ? 0 : 1;
    }
    System.out.println(accepted);
  }

  /** Returns what the copies say together, without the broken ones, or null if all are broken. */
  static Object read(String format, List<byte[]> copies) throws Exception {
    return switch (format) {
      case "reference.conf" -> hocon(copies);
      case "META-INF/spring.factories" -> properties(copies, true);
      case "META-INF/spring.handlers" -> properties(copies, false);
      case "META-INF/services/java.lang.Runnable" -> services(copies);
      case "META-INF/MANIFEST.MF" -> manifest(copies.get(0));
      default -> throw new IllegalArgumentException(format);
    };
  }

  static Object hocon(List<byte[]> copies) {
    Config all = null;
    for (byte[] copy : copies) {
      try {
        Config config = ConfigFactory.parseString(new String(copy));
        all = all == null ? config : all.withFallback(config);
      } catch (ConfigException broken) {
        continue;
      }
    }
    try {
      return all == null ? null : sorted(all.resolve(ConfigResolveOptions.noSystem()).root().unwrapped());
    } catch (ConfigException e) {
      return "unresolved";
    }
  }

  static Object sorted(Object value) {
    if (value instanceof Map<?, ?> map) {
      var sorted = new TreeMap<Object, Object>();
      map.forEach((k, v) -> sorted.put(k, sorted(v)));
      return sorted;
    }
    return value instanceof List<?> list ? list.stream().map(Formats::sorted).toList() : value;
  }

  static Object properties(List<byte[]> copies, boolean lists) throws IOException {
    TreeMap<String, List<String>> all = null;
    for (byte[] copy : copies) {
      var properties = new Properties();
      try {
        properties.load(new ByteArrayInputStream(copy));
      } catch (IllegalArgumentException broken) {
        continue;
      }
      all = all == null ? new TreeMap<>() : all;
      properties.remove(""); // which a lone backslash at the very end gives
      for (String key : properties.stringPropertyNames()) {
        String value = properties.getProperty(key);
        if (!lists) {
          all.put(key, List.of(value));
        } else if (!value.isEmpty()) {
          all.computeIfAbsent(key.trim(), k -> new ArrayList<>()).addAll(List.of(value.split(",", -1)));
          all.get(key.trim()).sort(null); // Properties has no order among keys that trim alike
        }
      }
    }
    return all;
  }

  /** Notes the names that ServiceLoader asks for, since no provider exists. */
  static Object services(List<byte[]> copies) throws IOException {
    Set<String> all = null;
    Path file = Files.createDirectories(Path.of("services/META-INF/services")).resolve("java.lang.Runnable");
    for (byte[] copy : copies) {
      Files.write(file, copy);
      List<String> names = new ArrayList<>();
      var providers = ServiceLoader.load(Runnable.class, new URLClassLoader(new URL[] {Path.of("services").toUri().toURL()}, null)).iterator();
      boolean broken = false;
      while (!broken) {
        try {
          providers.next();
        } catch (NoSuchElementException end) {
          break;
        } catch (ServiceConfigurationError e) {
          broken = !e.getMessage().endsWith(" not found");
          names.add(e.getMessage());
        }
      }
      if (!broken) {
        all = all == null ? new LinkedHashSet<>() : all;
        all.addAll(names);
      }
    }
    return all;
  }

  static Object manifest(byte[] text) {
    try {
      var manifest = new Manifest(new ByteArrayInputStream(text));
      var section = manifest.getAttributes("p/");
      return manifest.getMainAttributes().getValue("A") + " " + manifest.getMainAttributes().getValue("B") + " " + (section == null ? null : section.getValue("A"));
    } catch (IOException broken) {
      return null;
    }
  }
}
