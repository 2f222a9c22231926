import java.util.Collections;
import java.util.jar.JarFile;

/** Prints for each jar a class by which Kite would find it, if it has one. The jars are on the class path too. */
public class OnePerJar {
  public static void main(String[] jars) throws Exception {
    for (String path : jars) {
      try (JarFile jar = new JarFile(path)) {
        Collections.list(jar.entries()).stream()
            .map(entry -> entry.getName().replace('/', '.'))
            .filter(name -> name.endsWith(".class") && !name.contains("-") && !name.startsWith("org.apache.hadoop."))
            .map(name -> name.substring(0, name.length() - ".class".length()))
            .filter(name -> comesFrom(name, path))
            .findFirst()
            .ifPresent(System.out::println);
      }
    }
  }

  static boolean comesFrom(String name, String path) {
    try {
      var source = Class.forName(name, false, OnePerJar.class.getClassLoader()).getProtectionDomain().getCodeSource();
      return source != null && source.getLocation().getPath().equals(path);
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }
}
