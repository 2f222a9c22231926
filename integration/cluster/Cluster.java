import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/**
 * Runs a NameNode and a DataNode on loopback until standard input closes.
 * Arguments: DIR PORT [KEY=VALUE]...
 */
public class Cluster {
  public static void main(String[] args) throws Exception {
    // A server that is half started has threads that would keep the JVM alive.
    Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    DefaultMetricsSystem.setMiniClusterMode(true); // lets several servers share a JVM

    String dir = args[0];
    Configuration conf = new HdfsConfiguration();
    conf.set("fs.defaultFS", "hdfs://127.0.0.1:" + args[1]);
    conf.set("hadoop.tmp.dir", dir);
    // These default to 0.0.0.0.
    conf.set("dfs.namenode.http-address", "127.0.0.1:0");
    conf.set("dfs.datanode.address", "127.0.0.1:0");
    conf.set("dfs.datanode.ipc.address", "127.0.0.1:0");
    conf.set("dfs.datanode.http.address", "127.0.0.1:0");
    conf.set("dfs.datanode.hostname", "127.0.0.1");
    conf.setInt("dfs.replication", 1);
    // Small blocks, so that an ordinary jar has several.
    conf.set("dfs.blocksize", "8m");
    for (int i = 2; i < args.length; i++) {
      String[] setting = args[i].split("=", 2);
      conf.set(setting[0], setting[1]);
    }

    NameNode.format(conf);
    NameNode nameNode = NameNode.createNameNode(new String[0], conf);
    String url = "hdfs://127.0.0.1:" + nameNode.getNameNodeAddress().getPort();
    conf.set("fs.defaultFS", url);
    DataNode dataNode = DataNode.createDataNode(new String[0], conf);
    while (!dataNode.isDatanodeFullyStarted() || nameNode.getNamesystem().getCapacityTotal() == 0) {
      Thread.sleep(20);
    }
    System.out.println("ready " + url);

    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }
}
