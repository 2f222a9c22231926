package cluster

import (
	"errors"
	"fmt"
	"os"
)

// An HA is a cluster at hdfs://prod with two NameNodes, three DataNodes and a replication of 3.
// Its own Process runs two of the DataNodes, and the tools.
type HA struct {
	*Cluster
	NameNodes [2]*Process // they take the commands "activate" and "standby"
	DataNode  *Process    // the third
}

// StartHA returns once the first NameNode is active. The two share their edits in a directory, and so
// need neither JournalNodes nor ZooKeeper.
func StartHA() (*HA, error) {
	ha := &HA{}
	_, err := create(ha.start)
	return ha, err
}

func (ha *HA) start(c *Cluster) (err error) {
	ha.Cluster, c.URL = c, "hdfs://prod"
	settings := []string{
		"dfs.nameservices=prod", "dfs.ha.namenodes.prod=nn0,nn1", "dfs.replication=3",
		"dfs.client.failover.proxy.provider.prod=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
		"dfs.namenode.shared.edits.dir=file://" + c.path("edits"), "dfs.ha.standby.checkpoints=false", "dfs.ha.log-roll.period=-1",
		"dfs.heartbeat.interval=1", "dfs.namenode.redundancy.considerLoad=false",
	}
	for i := range ha.NameNodes {
		address, err := freeAddress()
		if err != nil {
			return err
		}
		settings = append(settings, fmt.Sprintf("dfs.namenode.rpc-address.prod.nn%d=%s", i, address),
			fmt.Sprintf("dfs.namenode.http-address.prod.nn%d=127.0.0.1:0", i))
	}
	if err := errors.Join(c.write("core-site.xml", SiteXML("fs.defaultFS="+c.URL)), c.write("hdfs-site.xml", SiteXML(settings...))); err != nil {
		return err
	}

	if c.Process, err = c.spawn("data", "dfs.ha.namenode.id=nn0", "dfs.namenode.name.dir="+c.path("formatted")); err != nil {
		return err
	}
	if err := c.script("format"); err != nil {
		return err
	}
	for i := range ha.NameNodes {
		if err := os.CopyFS(c.path(fmt.Sprintf("nn%d/dfs/name", i)), os.DirFS(c.path("formatted"))); err != nil {
			return err
		}
		if err := ha.StartNameNode(i); err != nil {
			return err
		}
	}
	if err := c.script("datanode", "datanode"); err != nil {
		return err
	}
	if ha.DataNode, err = c.spawn("third"); err != nil {
		return err
	}
	if err := ha.DataNode.script("datanode"); err != nil {
		return err
	}
	return errors.Join(ha.NameNodes[0].script("activate", "await 3"), ha.NameNodes[1].script("await 3"))
}

// StartNameNode starts a NameNode as a standby, with the data that it had.
func (ha *HA) StartNameNode(i int) (err error) {
	id := fmt.Sprint("nn", i)
	if ha.NameNodes[i], err = ha.spawn(id, "dfs.ha.namenode.id="+id); err != nil {
		return err
	}
	return ha.NameNodes[i].script("namenode")
}
