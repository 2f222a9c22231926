<?xml version="1.0" encoding="UTF-8"?>
<!-- Hive with all that it depends on: a class path that jarfs was not tuned to, for the benchmark. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>jarfs.test</groupId>
  <artifactId>hive</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-cli</artifactId>
      <version>4.0.1</version>
    </dependency>
  </dependencies>
</project>
