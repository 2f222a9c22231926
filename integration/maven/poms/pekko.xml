<?xml version="1.0" encoding="UTF-8"?>
<!-- Actors and streams, whose settings are in four reference.conf files, and Play's reader of settings. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jarfs.test</groupId>
  <artifactId>pekko</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-actor-typed_2.13</artifactId>
      <version>1.7.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.pekko</groupId>
      <artifactId>pekko-stream_2.13</artifactId>
      <version>1.7.0</version>
    </dependency>
    <dependency>
      <groupId>org.playframework</groupId>
      <artifactId>play-configuration_2.13</artifactId>
      <version>3.0.6</version>
    </dependency>
  </dependencies>
</project>
