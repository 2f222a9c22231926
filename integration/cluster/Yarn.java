import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import javassist.ClassPool;
import javassist.CtClass;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * Runs a ResourceManager on loopback, and from the first byte of standard input a NodeManager too,
 * until that input closes. The working directory gets their data and the configuration for clients.
 * Argument: the URL of HDFS.
 */
public class Yarn {
  static final String SETTINGS = """
      hadoop.tmp.dir=${user.dir}/data
      yarn.nodemanager.log-dirs=${user.dir}/containers
      dfs.replication=1

      # These default to 0.0.0.0.
      yarn.resourcemanager.address=127.0.0.1:0
      yarn.resourcemanager.admin.address=127.0.0.1:0
      yarn.resourcemanager.resource-tracker.address=127.0.0.1:0
      yarn.resourcemanager.scheduler.address=127.0.0.1:0
      yarn.resourcemanager.webapp.address=127.0.0.1:0
      yarn.nodemanager.bind-host=127.0.0.1
      yarn.nodemanager.address=127.0.0.1:0
      yarn.nodemanager.localizer.address=127.0.0.1:0
      yarn.nodemanager.webapp.address=127.0.0.1:0
      mapreduce.jobhistory.address=127.0.0.1:0

      # Room for every job at once, however busy or full the machine is.
      yarn.scheduler.capacity.root.queues=default
      yarn.scheduler.capacity.root.default.capacity=100
      yarn.scheduler.capacity.maximum-am-resource-percent=1
      yarn.scheduler.capacity.schedule-asynchronously.enable=false
      yarn.nodemanager.resource.memory-mb=32768
      yarn.nodemanager.container-monitor.enabled=false
      yarn.nodemanager.disk-health-checker.enable=false

      # A failure is final, and news travels fast.
      yarn.resourcemanager.am.max-attempts=1
      mapreduce.am.max-attempts=1
      mapreduce.map.maxattempts=1
      yarn.resourcemanager.connect.max-wait.ms=60000
      yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=100
      yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms=100

      yarn.nodemanager.admin-env=JAVA_HOME=${java.home}
      yarn.nodemanager.env-whitelist=PATH,LC_ALL,SPARK_LOCAL_IP,JDK_JAVA_OPTIONS
      yarn.nodemanager.aux-services=mapreduce_shuffle
      yarn.application.classpath=${user.dir}/patched
      mapreduce.framework.name=yarn
      mapreduce.application.classpath=${java.class.path}
      yarn.app.mapreduce.am.staging-dir=/staging
      """;

  public static void main(String[] args) throws Exception {
    // A server that is half started has threads that would keep the JVM alive.
    Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> {
      e.printStackTrace();
      System.exit(1);
    });
    DefaultMetricsSystem.setMiniClusterMode(true); // lets several servers share a JVM
    confineMapReduce();

    Properties settings = new Properties();
    settings.load(new StringReader(SETTINGS));
    settings.setProperty("fs.defaultFS", args[0]);
    Configuration conf = new YarnConfiguration();
    settings.stringPropertyNames().forEach(key -> conf.set(key, settings.getProperty(key)));

    ResourceManager manager = new ResourceManager();
    manager.init(conf);
    manager.start(); // puts the ports that it got into conf
    writeSiteFiles(conf, settings);
    System.out.println("ready");

    if (System.in.read() >= 0) {
      startNode(conf);
    }
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  static void startNode(Configuration conf) {
    NodeManager node = new NodeManager();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
      killContainers(); // the node would leave running those that ignore its SIGTERM
      node.stop();
      killContainers(); // those that it launched meanwhile
    }));
    node.init(new YarnConfiguration(conf));
    node.start();
    System.out.println("ready");
  }

  static void killContainers() {
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
  }

  /**
   * MapReduce's application master and shuffle service bind 0.0.0.0, and have no setting for that.
   * So three methods get a line more, in copies of their classes that come first on the class path.
   */
  static void confineMapReduce() throws Exception {
    prepend("org.apache.hadoop.ipc.RPC$Builder", "build", "bindAddress = \"127.0.0.1\";");
    prepend("org.apache.hadoop.yarn.webapp.WebApps$Builder", "build", "bindAddress = \"127.0.0.1\";");
    prepend("io.netty.bootstrap.AbstractBootstrap", "doBind", "$1 = new java.net.InetSocketAddress(\"127.0.0.1\", 0);");
  }

  static void prepend(String className, String method, String line) throws Exception {
    CtClass copy = ClassPool.getDefault().get(className);
    copy.getDeclaredMethod(method).insertBefore(line);
    copy.writeFile("patched");
  }

  /** Each file gets every setting, since each is read after defaults of its own. */
  static void writeSiteFiles(Configuration conf, Properties settings) throws Exception {
    Configuration site = new Configuration(false);
    settings.stringPropertyNames().forEach(key -> site.set(key, conf.get(key)));
    for (String name : List.of("core", "hdfs", "yarn", "mapred")) {
      try (OutputStream file = Files.newOutputStream(Path.of("conf", name + "-site.xml"))) {
        site.writeXml(file);
      }
    }
  }
}
