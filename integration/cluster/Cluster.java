import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.tools.DFSAdmin;
import org.apache.hadoop.hdfs.tools.ECAdmin;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs Hadoop's servers and tools as standard input says, until that closes. A command is a line of
 * words between tabs. Its output ends with the line "done", and if it fails, so does the process.
 */
public class Cluster {
  static final Configuration conf = new HdfsConfiguration();
  static final StateChangeRequestInfo byUser = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
  static final List<DataNode> dataNodes = new ArrayList<>();
  static NameNode nameNode;

  public static void main(String[] args) throws Exception {
    // A server that is half started has threads that would keep the JVM alive.
    Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    DefaultMetricsSystem.setMiniClusterMode(true); // lets several servers share a JVM

    var commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = commands.readLine()) != null; ) {
      String[] words = line.split("\t");
      run(words[0], Arrays.copyOfRange(words, 1, words.length));
      System.out.println("\ndone");
    }
    Runtime.getRuntime().halt(0);
  }

  static void run(String command, String[] args) throws Exception {
    switch (command) {
      case "set" -> Arrays.stream(args).map(arg -> arg.split("=", 2)).forEach(pair -> conf.set(pair[0], pair[1]));
      case "format" -> NameNode.format(new Configuration(conf));
      case "namenode" -> {
        nameNode = NameNode.createNameNode(new String[0], new Configuration(conf));
        System.out.println("hdfs://127.0.0.1:" + nameNode.getNameNodeAddress().getPort());
      }
      case "datanode" -> {
        Configuration own = new Configuration(conf);
        own.set("dfs.datanode.data.dir", "${hadoop.tmp.dir}/blocks" + dataNodes.size());
        dataNodes.add(DataNode.createDataNode(new String[0], own));
      }
      case "await" -> await(Integer.parseInt(args[0]));
      case "activate" -> nameNode.getRpcServer().transitionToActive(byUser);
      case "standby" -> nameNode.getRpcServer().transitionToStandby(byUser);
      case "stop" -> {
        dataNodes.forEach(DataNode::shutdown);
        dataNodes.clear();
        nameNode.stop();
        nameNode.join();
      }
      case "fs" -> run(new FsShell(), args);
      case "dfsadmin" -> run(new DFSAdmin(), args);
      case "ec" -> run(new ECAdmin(conf), args);
      default -> throw new IllegalArgumentException(command);
    }
  }

  /** Waits until the NameNode takes writes, and that many DataNodes have told it of their disks. */
  static void await(int count) throws Exception {
    var known = nameNode.getNamesystem().getBlockManager().getDatanodeManager();
    while (nameNode.isInSafeMode() || known.getDatanodes().stream().filter(d -> d.getCapacity() > 0).count() < count) {
      Thread.sleep(20);
    }
  }

  static void run(Tool tool, String[] args) throws Exception {
    Configuration own = new Configuration(conf);
    own.setBoolean("fs.hdfs.impl.disable.cache", true); // the settings may have changed
    if (ToolRunner.run(own, tool, args) != 0) {
      throw new IllegalStateException("failed: " + String.join(" ", args));
    }
  }
}
