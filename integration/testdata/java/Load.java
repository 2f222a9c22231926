import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the classes that a file names, without initialising them. One that is missing is an error. */
public class Load {
  public static void main(String[] args) throws Exception {
    for (String name : Files.readAllLines(Path.of(args[0]))) {
      Class.forName(name, false, Load.class.getClassLoader());
    }
  }
}
