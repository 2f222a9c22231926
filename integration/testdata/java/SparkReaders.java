import io.netty.util.Version;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.logging.log4j.core.config.plugins.util.PluginRegistry;
import org.apache.logging.log4j.util.PropertiesUtil;
import org.datanucleus.ClassLoaderResolverImpl;
import org.datanucleus.plugin.ConfigurationElement;
import org.datanucleus.plugin.NonManagedPluginRegistry;

/** Prints all that Log4j, Netty and DataNucleus gather from the class path. */
public class SparkReaders {
  public static void main(String[] args) {
    new TreeMap<>(PluginRegistry.getInstance().loadFromMainClassLoader()).forEach((category, plugins) ->
        plugins.forEach(plugin -> System.out.println("log4j " + category + " " + plugin.getKey() + " " + plugin.getPluginClass().getName())));
    for (String key : List.of("first", "second", "both")) {
      System.out.println("property " + key + " " + PropertiesUtil.getProperties().getStringProperty("log4j2.test." + key));
    }
    Version.identify().values().forEach(version -> System.out.println("netty " + version));

    var registry = new NonManagedPluginRegistry(new ClassLoaderResolverImpl(), "EXCEPTION", true);
    registry.registerExtensions();
    var points = new TreeSet<>(Arrays.stream(registry.getExtensionPoints()).map(point -> point.getUniqueId()).toList());
    for (String point : points) {
      for (var extension : registry.getExtensionPoint(point).getExtensions()) {
        Arrays.stream(extension.getConfigurationElements()).forEach(e -> System.out.println("datanucleus " + point + " " + show(e)));
      }
    }
  }

  static String show(ConfigurationElement element) {
    var attributes = new TreeMap<String, String>();
    Arrays.stream(element.getAttributeNames()).forEach(name -> attributes.put(name, element.getAttribute(name)));
    return element.getName() + attributes + Arrays.stream(element.getChildren()).map(SparkReaders::show).toList();
  }
}
