import java.nio.file.Path;

/** Says, in a YARN container, which copy of a class a job got. Each copy has one field, named to tell it apart. */
public class Witness {
  /** Returns "saw CLASS FIELD VISIBILITY", where the last is how the node localized the class's jar. */
  static String of(String name) {
    try {
      Class<?> loaded = Class.forName(name, true, Thread.currentThread().getContextClassLoader());
      Path jar = Path.of(loaded.getProtectionDomain().getCodeSource().getLocation().toURI()).toRealPath();
      boolean shared = jar.toString().contains("/nm-local-dir/filecache/"); // the others are under usercache
      return "saw " + name + " " + loaded.getDeclaredFields()[0].getName() + (shared ? " PUBLIC" : " in " + jar);
    } catch (Exception e) {
      return "saw " + e;
    }
  }
}
