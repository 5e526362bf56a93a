<?xml version="1.0" encoding="UTF-8"?>
<!-- What the presentation managers share. Their input is a DMML document: the application's outline, and one move. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:xs="http://www.w3.org/2001/XMLSchema">

  <xsl:variable name="move" select="/dmml/move[last()]"/>
  <xsl:variable name="request" select="$move/request[last()]"/>
  <xsl:variable name="wanted" select="$request/responsetemplate//xs:all/xs:element"/>
  <xsl:variable name="forms" select="/dmml/profile/template/schema/xs:schema/xs:element"/>
  <xsl:variable name="closed" select="$move/*[@status = 'closed' or @status = 'transferred']"/>

  <!-- PRICE_INFO as "price info". -->
  <xsl:template name="words">
    <xsl:param name="name" select="local-name()"/>
    <xsl:value-of select="translate($name, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ_', 'abcdefghijklmnopqrstuvwxyz ')"/>
  </xsl:template>

  <!-- The name under which a field's value is posted. -->
  <xsl:template name="posted">
    <xsl:value-of select="concat('field_', translate(@name, '-.', '__'))"/>
  </xsl:template>

  <xsl:template match="*" mode="value">
    <xsl:variable name="declared" select="$forms[@name = local-name(current()/..)]//xs:element[@name = local-name(current())]"/>
    <xsl:choose>
      <xsl:when test="not($declared//@base = 'xs:boolean')"><xsl:value-of select="."/></xsl:when>
      <xsl:when test=". = 'true'">yes</xsl:when>
      <xsl:otherwise>no</xsl:otherwise>
    </xsl:choose>
    <xsl:if test="@origin = 'system_inferred'"> (inferred)</xsl:if>
  </xsl:template>

  <!-- A payload as "company IBM, quantity 100". -->
  <xsl:template match="xml/*" mode="sentence">
    <xsl:call-template name="words"/>
    <xsl:text>: </xsl:text>
    <xsl:for-each select="*">
      <xsl:call-template name="words"/>
      <xsl:text> </xsl:text>
      <xsl:apply-templates select="." mode="value"/>
      <xsl:if test="position() != last()">, </xsl:if>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="action" mode="sentence">
    <xsl:value-of select="@name"/>
    <xsl:for-each select="argument">
      <xsl:value-of select="concat(substring(':,', 1 + (position() > 1), 1), ' ', @name, ' ', .)"/>
    </xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
