import com.typesafe.config.ConfigFactory;
import java.util.List;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.stream.javadsl.Source;
import play.api.Configuration;

/** Runs a stream on typed actors, and prints all that Config and Play gather from the class path. */
public class PekkoApp {
  public static void main(String[] args) throws Exception {
    var system = ActorSystem.create(Behaviors.empty(), "app");
    System.out.println("sum " + Source.range(1, 100).runReduce(Integer::sum, system).toCompletableFuture().get());
    system.terminate();

    var settings = new TreeMap<String, Object>();
    var config = ConfigFactory.load().withoutPath("java").withoutPath("sun");
    config.entrySet().forEach(entry -> settings.put(entry.getKey(), entry.getValue().unwrapped()));
    var none = scala.collection.immutable.Map$.MODULE$.<String, Object>empty();
    var play = Configuration.load(PekkoApp.class.getClassLoader(), new Properties(), none, true).underlying();
    List.of("over", "more").forEach(key -> settings.put(key, play.getString(key)));
    settings.forEach((key, value) -> System.out.println(key + " " + value));
  }
}
