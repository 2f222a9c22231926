import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import org.apache.hadoop.conf.Configuration;

/** Prints what Hadoop makes of the key "k" in each configuration directory that is named. */
public class Get {
  public static void main(String[] dirs) throws Exception {
    for (String dir : dirs) {
      Configuration conf = new Configuration(false);
      conf.setClassLoader(new URLClassLoader(new URL[] {new File(dir).toURI().toURL()}, null));
      conf.addResource("core-site.xml");
      conf.addResource("hdfs-site.xml");
      try {
        System.out.println(conf.getTrimmed("k", "").replace("é", "e-acute"));
      } catch (RuntimeException | StackOverflowError e) {
        System.out.println("error");
      }
    }
  }
}
