package app;

import java.net.URI;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.ImportResource;
import org.springframework.context.index.CandidateComponentsIndexLoader;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves and fetches a page, and prints what Spring gathers from the class path. */
@SpringBootApplication
@ImportResource("classpath:beans.xml") // whose namespaces have their handlers and schemas in three jars
public class BootApp {
  public interface Greeter {}

  public static class One implements Greeter {}

  public static class Two implements Greeter {}

  @RestController
  public static class Hello {
    @GetMapping("/hello")
    public List<String> hello() {
      return List.of("hello");
    }
  }

  @SuppressWarnings("removal")
  public static void main(String[] args) throws Exception {
    var context = SpringApplication.run(BootApp.class,
        "--server.address=127.0.0.1", "--server.port=0", "--spring.main.banner-mode=off", "--logging.level.root=off");
    for (String page : List.of("/hello", "/actuator/health")) {
      var url = URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + page).toURL();
      System.out.println(new String(url.openStream().readAllBytes()));
    }
    System.out.println("from XML " + context.getBean("names"));
    new TreeSet<>(List.of(context.getBeanDefinitionNames())).forEach(name -> System.out.println("bean " + name));
    context.close();

    for (String file : List.of("META-INF/spring.factories", "META-INF/spring/aot.factories")) {
      System.out.println(file + " " + SpringFactoriesLoader.forResourceLocation(file).load(Greeter.class).stream()
          .map(greeter -> greeter.getClass().getSimpleName()).toList());
    }
    System.out.println("components " + new TreeSet<>(CandidateComponentsIndexLoader.loadIndex(null).getCandidateTypes("x", "second")));
    for (String file : List.of("spring.handlers", "spring.schemas", "spring.tooling", "spring-autoconfigure-metadata.properties",
        "spring/org.springframework.boot.autoconfigure.AutoConfiguration.replacements")) {
      new TreeMap<>(PropertiesLoaderUtils.loadAllProperties("META-INF/" + file)).forEach((k, v) -> System.out.println(file + " " + k + " " + v));
    }
  }
}
