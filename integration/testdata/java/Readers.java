import java.util.List;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.cxf.BusFactory;
import org.apache.cxf.configuration.ConfiguredBeanLocator;
import org.codehaus.plexus.DefaultPlexusContainer;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.sisu.space.IndexedClassFinder;
import org.eclipse.sisu.space.URLClassSpace;
import software.amazon.awssdk.core.interceptor.ClasspathInterceptorChainFactory;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/** Prints what several libraries gather from the class path. */
public class Readers {
  public static class One implements ExecutionInterceptor {}

  public static class Two implements ExecutionInterceptor {}

  public static void main(String[] args) throws Exception {
    var camel = new DefaultCamelContext();
    camel.start();
    System.out.println("camel " + camel.getTypeConverterRegistry().size());
    camel.close();

    var bus = BusFactory.newInstance().createBus();
    bus.getExtension(ConfiguredBeanLocator.class).getBeanNamesOfType(Object.class).forEach(name -> System.out.println("cxf " + name));

    var plexus = new DefaultPlexusContainer();
    for (String hint : List.of("é", "second", "both")) {
      System.out.println("plexus " + hint + " " + plexus.lookup(ExecutionInterceptor.class, hint).getClass().getName().replaceAll("\\$__sisu.*", ""));
    }
    var space = new URLClassSpace(Readers.class.getClassLoader());
    new IndexedClassFinder("META-INF/sisu/javax.inject.Named", true).indexedNames(space).forEach(name -> System.out.println("sisu " + name));

    for (String key : List.of("first", "second", "both", "urgent")) {
      System.out.println("microprofile " + key + " " + ConfigProvider.getConfig().getValue(key, String.class));
    }
    for (String dir : List.of("global/handlers", "services/s3")) {
      var found = new ClasspathInterceptorChainFactory().getInterceptors("software/amazon/awssdk/" + dir + "/execution.interceptors");
      System.out.println("aws " + dir + " " + found.stream().map(i -> i.getClass().getName()).sorted().toList());
    }
  }
}
