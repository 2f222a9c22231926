import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.kitesdk.tools.JobClasspathHelper;

/**
 * Has Kite's JobClasspathHelper put the jars of some classes into a library, and prints the settings that it
 * made as a Hadoop configuration. Arguments: LIBRARY-URL CLASS...
 */
public class Kite {
  public static void main(String[] args) throws Exception {
    Class<?>[] classes = new Class<?>[args.length - 1];
    for (int i = 0; i < classes.length; i++) {
      classes[i] = Class.forName(args[i + 1], false, Kite.class.getClassLoader());
    }
    Path library = new Path(args[0]);
    Configuration conf = new Configuration();
    FileSystem.setDefaultUri(conf, library.toUri().resolve("/")); // Kite uses no other
    FileSystem.get(conf); // which makes a setting of its own
    Configuration before = new Configuration(conf);

    new JobClasspathHelper().prepareClasspath(conf, library, classes);

    Configuration made = new Configuration(false);
    for (var setting : conf) {
      if (!setting.getValue().equals(before.getRaw(setting.getKey()))) {
        made.set(setting.getKey(), setting.getValue());
      }
    }
    made.writeXml(System.out);
  }
}
